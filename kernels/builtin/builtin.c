#include "builtin/builtin.h"

#include "builtin/tiles.h"

#include <string.h>

static const struct builtin_kernel *const KERNELS[] = {&builtin_exp, &builtin_quant, &builtin_sum};

const struct builtin_kernel *builtin_kernel_find(const char *name)
{
    for (size_t i = 0; i < sizeof KERNELS / sizeof KERNELS[0]; i++)
        if (strcmp(KERNELS[i]->name, name) == 0)
            return KERNELS[i];
    return NULL;
}
