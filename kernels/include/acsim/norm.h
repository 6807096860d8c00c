/* The normalisations, of half or float. All arithmetic is in float, and a variance divides by the count.
 * <acsim/library.h> says what holds for every library call. With `reuse`, dav-2201 overwrites a float source. */
#ifndef ACSIM_NORM_H
#define ACSIM_NORM_H

#include <acsim/library.h>
#include <acsim/norm_tiling.h>

ACSIM_BEGIN_C

typedef struct acsim_norm {
    acsim_dtype type;
    acsim_local dst;
    acsim_local mean;
    acsim_local variance;
    acsim_local src;
    acsim_local gamma;
    acsim_local beta;
    const acsim_local *tmp;
    float epsilon;
    bool reuse;
} acsim_norm;

/* (x - mean) / sqrt(variance + epsilon) * gamma + beta. DeepNorm's x is alpha * src + gx. */
ACSIM_API void acsim_layer_norm(acsim_norm norm, const acsim_layer_norm_tiling *tiling);
ACSIM_API void acsim_deep_norm(acsim_norm norm, acsim_local gx, float alpha, const acsim_layer_norm_tiling *tiling);
/* The statistics are each column's, and gamma and beta each row's. */
ACSIM_API void acsim_batch_norm(acsim_norm norm, const acsim_batch_norm_tiling *tiling);
/* The statistics are each group's, and gamma and beta each channel's. */
ACSIM_API void acsim_group_norm(acsim_norm norm, const acsim_group_norm_tiling *tiling);

/* src / sqrt(mean(src * src) + epsilon) * gamma. */
ACSIM_API void acsim_rms_norm(acsim_dtype type, acsim_local dst, acsim_local src, acsim_local gamma,
                              const acsim_local *tmp, float epsilon, const acsim_rms_norm_tiling *tiling);

/* The forms for [A, R], whose statistics are float. dav-3510 also takes bfloat16_t. */
typedef struct acsim_norm_rows {
    uint32_t rows;
    uint32_t length;
    uint32_t stride;
    acsim_dtype weight_type;
    bool no_gamma;
    bool no_beta;
} acsim_norm_rows;

/* With `gives_rstd`, norm.variance gets 1 / sqrt(variance + epsilon). */
ACSIM_API void acsim_layer_norm_rows(acsim_norm norm, acsim_norm_rows shape, bool gives_rstd,
                                     const acsim_separate_norm_tiling *tiling);
/* Reads norm.mean and norm.variance. */
ACSIM_API void acsim_normalize(acsim_norm norm, acsim_norm_rows shape, acsim_local rstd);

typedef struct acsim_norm_gradient {
    acsim_dtype type;
    acsim_local dx;
    acsim_local normalised; /* (x - mean) / sqrt(variance + epsilon), for acsim_layer_norm_grad_beta */
    acsim_local dy, x, variance, mean, gamma;
    const acsim_local *tmp;
    float epsilon;
    bool reuse;
    uint32_t format; /* must be 0, for ND */
} acsim_norm_gradient;

ACSIM_API void acsim_layer_norm_grad(acsim_norm_gradient gradient, const acsim_norm_grad_tiling *tiling);
/* The column sums of dy * normalised, and of dy. */
ACSIM_API void acsim_layer_norm_grad_beta(acsim_dtype type, acsim_local dgamma, acsim_local dbeta,
                                          acsim_local normalised, acsim_local dy, const acsim_local *tmp,
                                          const acsim_norm_grad_beta_tiling *tiling);

/* Floats. Before acsim_welford_finalize, a "variance" is a sum of squared deviations. */
typedef struct acsim_welford {
    acsim_local mean, variance, in_mean, in_variance;
    const acsim_local *tmp;
} acsim_welford;

typedef struct acsim_welford_step {
    uint32_t rows; /* must be 1 */
    uint32_t length;
    uint32_t count;
    float weight;     /* 1 / the samples so far, this one included */
    bool copies_rest; /* lanes from `count` to `length` are passed on unchanged */
    bool reuse;
} acsim_welford_step;

/* Takes in one more sample for each of the first `count` lanes. */
ACSIM_API void acsim_welford_update(acsim_welford welford, acsim_dtype type, acsim_local x, acsim_welford_step step);

/* The samples in each of `length` lanes: `each` if there is no tail, else `head` in the first ones and then `tail`. */
typedef struct acsim_welford_counts {
    uint32_t each, length, head, head_length, tail, tail_length;
    float lane_weight;     /* 1 / length */
    float sample_weight;   /* 1 / all samples */
    float variance_weight; /* the same, or with a correction */
} acsim_welford_counts;

/* Joins the lanes into one mean and variance. `listed`, if not NULL, has each lane's samples as an int32_t. */
ACSIM_API void acsim_welford_finalize(acsim_welford welford, acsim_welford_counts counts, const acsim_local *listed);

ACSIM_END_C

#endif
