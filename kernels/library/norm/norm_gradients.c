#include "library/norm/call.h"

#include <acsim/norm.h>
#include <math.h>
#include <string.h>

/* With g = dy * gamma, c = x - mean and r = 1 / sqrt(variance + epsilon):
 *
 *     dvariance = -r^3 / 2 * sum(g * c)
 *     dmean     = -r * sum(g) - 2 * dvariance * mean(c)
 *     dx        = g * r + (2 * dvariance * c + dmean) / H
 *
 * Replaces g by dx, and c by c * r. */
static void differentiate(float *g, float *c, float *spare, float rstd, float weight, size_t width)
{
    float dvariance = ROW.dot(g, c, -0.5F * rstd * rstd * rstd, width);
    float dmean = ROW.sum(g, -rstd, width) + dvariance * weight * ROW.sum(c, -2, width);
    ROW.times(spare, c, dvariance * 2 * weight, width);
    ROW.affine(g, g, rstd, NULL, spare, width);
    ROW.plus(g, g, dmean * weight, width);
    ROW.times(c, c, rstd, width);
}

void acsim_layer_norm_grad(acsim_norm_gradient gradient, const acsim_norm_grad_tiling *tiling)
{
    struct call call;
    acsim_dtype type = gradient.type;
    if (!call_begin_tiled(&call, CORE_ENTER("LayerNormGrad"), type, (uint64_t)tiling->bLength * tiling->sLength))
        return;
    uint32_t width = tiling->hLength;
    check_row_shape(call.core, type, "hLength", width, "originalHLength", tiling->originalHLength);
    check_range(call.core, "dataFormat", gradient.format, 0, 0);
    check_tiled(call.core, "oneCalSize", tiling->oneCalSize);
    struct layout matrix = padded_rows(type, width, width);
    const struct tensor *dy = call_reads(&call, "inputDy", gradient.dy, matrix);
    const struct tensor *x = call_reads(&call, "inputX", gradient.x, matrix);
    if (gradient.reuse && type == ACSIM_F32) {
        call_spoils(&call, dy);
        call_spoils(&call, x);
    }
    acsim_shape shape = {(int64_t[]){tiling->bLength, tiling->sLength, width}, 3};
    uint64_t tmp_size = acsim_norm_grad_tmp_size(shape, x->size, gradient.reuse).least;
    call_uses_tmp(&call, gradient.tmp, tmp_size, tmp_size);
    const struct tensor *variances = call_reads(&call, "inputVariance", gradient.variance, row_values(type, false));
    const struct tensor *means = call_reads(&call, "inputMean", gradient.mean, row_values(type, false));
    const struct tensor *weights = call_reads(&call, "inputGamma", gradient.gamma, shared_row(type, width));
    const struct tensor *dx = call_writes(&call, "outputPdX", gradient.dx, matrix);
    const struct tensor *normalised = call_writes(&call, "resForGamma", gradient.normalised, matrix);
    call_issue(&call, FLOW_REPEATS, 4, width);

    const float *gamma = row_load(weights, 0, call_row(&call, 0));
    for (size_t row = 0; row < call.rows; row++) {
        float *g = row_load(dy, row, call_row(&call, 1)), *c = row_load(x, row, call_row(&call, 2));
        ROW.multiply(g, g, gamma, width);
        ROW.plus(c, c, -value_load(means, row), width);
        float rstd = 1 / sqrtf(value_load(variances, row) + gradient.epsilon);
        differentiate(g, c, call_row(&call, 3), rstd, 1 / (float)tiling->originalHLength, width);
        row_store(dx, row, g);
        row_store(normalised, row, c);
    }
    call_end(&call);
}

void acsim_layer_norm_grad_beta(acsim_dtype type, acsim_local dgamma, acsim_local dbeta, acsim_local normalised,
                                acsim_local dy, const acsim_local *tmp, const acsim_norm_grad_beta_tiling *tiling)
{
    struct call call;
    if (!call_begin_tiled(&call, CORE_ENTER("LayerNormGradBeta"), type, (uint64_t)tiling->bLength * tiling->sLength))
        return;
    uint32_t width = tiling->hLength;
    check_row_shape(call.core, type, "hLength", width, "originalHLength", tiling->originalHLength);
    check_tiled(call.core, "oneCalSize", tiling->oneCalSize);
    uint64_t tmp_size = ((uint64_t)tiling->resForGammaTmpTensorPos + tiling->oneCalSize) * sizeof(float);
    call_uses_tmp(&call, tmp, tmp_size, tmp_size);
    struct layout matrix = padded_rows(type, width, tiling->originalHLength);
    const struct tensor *xs = call_reads(&call, "resForGamma", normalised, matrix);
    const struct tensor *dys = call_reads(&call, "inputDy", dy, matrix);
    const struct tensor *results[] = {call_writes(&call, "outputPdGamma", dgamma, shared_row(type, width)),
                                      call_writes(&call, "outputPdBeta", dbeta, shared_row(type, width))};
    results[0]->operand->footprint.repeats = results[1]->operand->footprint.repeats = 1;
    call_issue(&call, FLOW_MIXED, 4, width);

    float *products = memset(call_row(&call, 0), 0, width * sizeof(float));
    float *sums = memset(call_row(&call, 1), 0, width * sizeof(float));
    for (size_t row = 0; row < call.rows; row++) {
        const float *g = row_load(dys, row, call_row(&call, 2));
        ROW.affine(products, g, 1, row_load(xs, row, call_row(&call, 3)), products, width);
        ROW.add(sums, sums, g, width);
    }
    row_store(results[0], 0, products);
    row_store(results[1], 0, sums);
    call_end(&call);
}
