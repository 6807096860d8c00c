/* The arguments of the kernels that acsimd runs by name. Addresses are those of device memory, aligned to the element.
 * `type` is ACSIM_F16 or ACSIM_F32. Results are those of the calls in <acsim/library.h>, for any size.
 *
 * Arguments that make no sense, or a range that is not inside one allocation, fail the launch before it writes. */
#ifndef ACSIM_BUILTIN_H
#define ACSIM_BUILTIN_H

#include <acsim/base.h>

/* "quant" */
typedef struct acsim_quant_args {
    uint64_t dst; /* int8_t */
    uint64_t src;
    uint64_t count;
    uint32_t type;
    float scale;
    float offset;
    /* If `channels` is not 0, element i takes scales[i % channels], and offsets[i % channels] unless that is 0. */
    uint32_t channels;
    uint64_t scales;
    uint64_t offsets;
} acsim_quant_args;

/* "sum". One core adds a whole row. */
typedef struct acsim_sum_args {
    uint64_t dst; /* one element for each row */
    uint64_t src;
    uint64_t rows;
    uint64_t length;
    uint64_t stride; /* elements from the start of one row to the next; 0 means `length` */
    uint32_t type;
} acsim_sum_args;

/* "exp" */
typedef struct acsim_exp_args {
    uint64_t dst; /* may equal src */
    uint64_t src;
    uint64_t count;
    uint32_t type;
    uint32_t level; /* taylorExpandLevel, 0..255 */
} acsim_exp_args;

/* "copy" and "fill", for clients that speak only the protocol. libacsim has calls for them. */
typedef struct acsim_copy_args {
    uint64_t dst;
    uint64_t src;
    uint64_t size;
} acsim_copy_args;

typedef struct acsim_fill_args {
    uint64_t dst;
    uint64_t size;
    uint64_t byte;
} acsim_fill_args;

#endif
