/* The library's documented arithmetic, one element at a time. */
#ifndef LIBRARY_FORMULAS_H
#define LIBRARY_FORMULAS_H

#include "reduce/reference.h"

#include <math.h>

static inline double quant_of(double x, double scale, double offset)
{
    double scaled = round_to(ACSIM_F16, round_to(ACSIM_F16, x) * round_to(ACSIM_F16, scale));
    double shifted = round_to(ACSIM_F16, scaled + round_to(ACSIM_F16, offset));
    return isnan(shifted) ? 0 : fmin(fmax(rint(shifted), -128), 127);
}

static inline float exp_of(float x, int level, bool is_3510)
{
    if (is_3510 && isinf(x))
        return x > 0 ? INFINITY : 0;
    float whole = floorf(x), fraction = x - whole, term = fraction, sum = fraction + 1;
    for (int n = 2; n <= level; n++) {
        term = term * fraction * (1 / (float)n);
        sum += term;
    }
    float power = (float)exp((double)whole);
    return sum * (is_3510 && power < 0x1p-126 ? 0 : power);
}

static inline double sum_of(acsim_dtype type, const void *array, size_t first, size_t count)
{
    double *values = calloc(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        values[i] = element(type, array, first + i);
    double sum = tree_sum(type, values, count, 1 << 30);
    free(values);
    return sum;
}

#endif
