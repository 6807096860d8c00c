/* What the raw intrinsics and the pointer-based API need beyond the other kernel calls. */
#ifndef ACSIM_INTRINSICS_H
#define ACSIM_INTRINSICS_H

#include <acsim/core.h>

ACSIM_BEGIN_C

/* Registers that only hold what was written to them. Each core's start as 0. */
typedef enum acsim_register { ACSIM_STORE_ATOMIC_CONFIG, ACSIM_FFTS_BASE, ACSIM_REGISTER_COUNT } acsim_register;

ACSIM_API void acsim_register_set(acsim_register which, uint64_t value);
ACSIM_API uint64_t acsim_register_get(acsim_register which);

typedef struct acsim_mask_register {
    uint64_t low;
    uint64_t high;
    bool counter_mode;
} acsim_mask_register;

ACSIM_API acsim_mask_register acsim_get_mask(void);
ACSIM_API void acsim_restore_mask(acsim_mask_register mask);

/* Which of the chip's cores of its kind this one is. */
ACSIM_API int64_t acsim_physical_core(void);

/* The real address of an offset in UB. Any larger offset comes back as it is. */
ACSIM_API uint64_t acsim_address_of_offset(uint64_t offset);

/* The registers VA0 to VA7, each a list of eight blocks of UB. */
enum { ACSIM_ADDRESS_LISTS = 8, ACSIM_ADDRESS_LIST_SIZE = 8 };

/* `addresses` is eight pointers or offsets, of 64 bits each. */
ACSIM_API void acsim_address_list_set(uint32_t list, const void *addresses);
/* The sixteen blocks of `list` and the next. */
ACSIM_API void acsim_address_list_get(uint32_t list, acsim_local views[2 * ACSIM_ADDRESS_LIST_SIZE]);

ACSIM_END_C

#endif
