/* Arrays that a kernel declares in on-chip memory, such as `__ubuf__ float tile[256]`. */
#ifndef ACSIM_ARRAYS_H
#define ACSIM_ARRAYS_H

#include <acsim/base.h>

ACSIM_BEGIN_C

/* The running core's array for the declaration that `site` stands for. It keeps its place until the kernel ends. */
ACSIM_API void *acsim_array(acsim_memory memory, const void *site, uint64_t size);

/* The launch's dynamic UB, which `extern __ubuf__ T name[]` names. */
ACSIM_API void *acsim_dynamic_array(void);

ACSIM_END_C

#endif
