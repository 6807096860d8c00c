#include <acsim/base.h>

#define AS_INFO(id, name, bits) [ACSIM_##id] = {name, bits},
static const struct {
    const char *name;
    uint32_t bits;
} dtypes[ACSIM_DTYPE_COUNT] = {ACSIM_DTYPES(AS_INFO)};

const char *acsim_dtype_name(acsim_dtype type)
{
    return (unsigned)type < ACSIM_DTYPE_COUNT ? dtypes[type].name : "an unknown type";
}

uint32_t acsim_dtype_bits(acsim_dtype type)
{
    return (unsigned)type < ACSIM_DTYPE_COUNT ? dtypes[type].bits : 0;
}
