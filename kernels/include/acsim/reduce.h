#ifndef ACSIM_REDUCE_H
#define ACSIM_REDUCE_H

#include <acsim/core.h>

/* The values are those of ReduceType. */
typedef enum acsim_reduction {
    ACSIM_REDUCE_SUM,
    ACSIM_REDUCE_MAX,
    ACSIM_REDUCE_MIN,
    ACSIM_REDUCTION_COUNT
} acsim_reduction;

#endif
