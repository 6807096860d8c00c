/* The table of functions, and the sizes of their temporaries: the figures are those that the toolkit's host gives. */
#include "library/maths/functions.h"

#include "library/library.h"

#define AS_ROW(id, name, overloads, sizing, on_2201, added, halves, floats, traits)                                    \
    {#name, on_2201, added, halves, floats, traits},
const struct function MATHS_FUNCTIONS[ACSIM_MATHS_COUNT] = {ACSIM_MATHS(AS_ROW)};

static uint64_t element_size(acsim_maths function)
{
    return acsim_dtype_bits(function.type) / 8;
}

static bool is_integer(acsim_maths function)
{
    return !type_in(function.type, T_REAL | T_BF16);
}

bool maths_reuses_source(acsim_maths function)
{
    return MATHS_FUNCTIONS[function.id].traits & REUSES && function.options & ACSIM_MATHS_REUSE_SOURCE &&
           function.type == ACSIM_F32;
}

static acsim_tmp_factors factors_on_2201(acsim_maths function)
{
    const struct function *row = &MATHS_FUNCTIONS[function.id];
    bool wide = element_size(function) == 4;
    uint32_t copies = wide ? row->float_copies - maths_reuses_source(function) : row->half_copies;
    if (function.id != ACSIM_MATHS_POWER)
        return (acsim_tmp_factors){copies, 0};
    copies += wide && function.options & ACSIM_MATHS_ONE_TENSOR;
    return is_integer(function) ? (acsim_tmp_factors){copies + 2, 0} : (acsim_tmp_factors){copies, REPEAT_SIZE};
}

static acsim_tmp_size size_on_2201(acsim_maths function, uint64_t count)
{
    acsim_tmp_factors factors = factors_on_2201(function);
    uint64_t size = element_size(function), least = factors.copies * REPEAT_SIZE, most = factors.copies * count * size;
    switch (function.id) {
    case ACSIM_MATHS_ACOSH:
        most = larger(most, REPEAT_SIZE * size);
        break;
    case ACSIM_MATHS_AXPY:
        if (size == 4)
            least = most = 0;
        break;
    case ACSIM_MATHS_CLAMP_MAX:
    case ACSIM_MATHS_CLAMP_MIN:
        least = size == 4 ? REPEAT_SIZE / 4 : REPEAT_SIZE / 2;
        most = count;
        break;
    case ACSIM_MATHS_GELU:
    case ACSIM_MATHS_FAST_GELU:
    case ACSIM_MATHS_FAST_GELU_V2:
        least = 3 * REPEAT_SIZE;
        break;
    case ACSIM_MATHS_LOG2:
    case ACSIM_MATHS_POWER:
        least /= size == 4 ? 1 : 2;
        break;
    case ACSIM_MATHS_REGLU:
        most = size == 4 ? 0 : most;
        break;
    default:
        break;
    }
    return (acsim_tmp_size){least + factors.extra, larger(least, most) + factors.extra};
}

/* dav-3510 works in registers. The few functions that need a temporary there need it for the whole source. */
static acsim_tmp_factors factors_on_3510(acsim_maths function)
{
    bool wide = element_size(function) == 4;
    uint32_t per_float = wide ? 1 : 2;
    switch (function.id) {
    case ACSIM_MATHS_COS:
    case ACSIM_MATHS_SIN:
        if (function.options & ACSIM_MATHS_PRECISE)
            return (acsim_tmp_factors){2 * per_float, wide ? BLOCK_SIZE : 0};
        return (acsim_tmp_factors){0};
    case ACSIM_MATHS_DIGAMMA:
        return (acsim_tmp_factors){wide ? 0 : 4, 0};
    case ACSIM_MATHS_LGAMMA:
        return (acsim_tmp_factors){per_float, 0};
    case ACSIM_MATHS_POWER:
        return (acsim_tmp_factors){is_integer(function) ? 0 : 3 * per_float, 0};
    default:
        return (acsim_tmp_factors){0};
    }
}

static acsim_tmp_size size_on_3510(acsim_maths function, uint64_t count)
{
    uint64_t copies = factors_on_3510(function).copies, size = copies * count * element_size(function);
    if (copies && (function.id == ACSIM_MATHS_COS || function.id == ACSIM_MATHS_SIN))
        size = copies * round_up(count, 32) * element_size(function) + BLOCK_SIZE;
    if (function.id == ACSIM_MATHS_DIGAMMA)
        size = larger(size, copies * REPEAT_SIZE);
    return (acsim_tmp_size){size, size};
}

acsim_tmp_size acsim_maths_tmp_size(acsim_maths function, acsim_arch arch, int64_t count)
{
    if ((unsigned)function.id >= ACSIM_MATHS_COUNT || count < 0)
        return (acsim_tmp_size){0};
    return arch == ACSIM_DAV_3510 ? size_on_3510(function, count) : size_on_2201(function, count);
}

acsim_tmp_factors acsim_maths_tmp_factors(acsim_maths function, acsim_arch arch)
{
    if ((unsigned)function.id >= ACSIM_MATHS_COUNT)
        return (acsim_tmp_factors){0};
    /* On both chips the toolkit counts Lgamma's copies as on dav-2201, and for half in floats. */
    if (function.id == ACSIM_MATHS_LGAMMA)
        return (acsim_tmp_factors){factors_on_2201(function).copies / (element_size(function) == 4 ? 1 : 2), 0};
    return arch == ACSIM_DAV_3510 ? factors_on_3510(function) : factors_on_2201(function);
}

acsim_tmp_size maths_tmp_used(acsim_maths function, acsim_arch arch, int64_t count)
{
    unsigned traits = MATHS_FUNCTIONS[function.id].traits;
    bool quick_power =
        function.id == ACSIM_MATHS_POWER && arch == ACSIM_DAV_3510 && !(function.options & ACSIM_MATHS_PRECISE);
    if (traits & NO_TMP || (traits & NO_FLOAT_TMP && function.type == ACSIM_F32) || quick_power)
        return (acsim_tmp_size){0};
    return acsim_maths_tmp_size(function, arch, count);
}
