#include "norms/scene.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(softmax, .timeout = 60);

struct job {
    acsim_softmax_setup setup;
    acsim_softmax_tiling tiling;
    acsim_local tmp;
    struct array dst, src, grad, sum, max, exp_max, in_sum, in_max, mean, in_mean, row_max;
};

enum { LOOP_COUNT = 3, LONGEST = 1024 };
static const double ALPHA = 0.9375;

static void call(const void *args)
{
    const struct job *job = args;
    acsim_flash_state state = {job->sum.view, job->max.view, job->exp_max.view, job->in_sum.view, job->in_max.view};
    acsim_softmax_kind kind = job->setup.form.kind;
    if (kind >= ACSIM_SOFTMAX_GRAD)
        acsim_softmax_grad(job->setup, kind == ACSIM_SOFTMAX_GRAD ? job->dst.view : job->sum.view, job->grad.view,
                           job->src.view);
    else if (kind == ACSIM_SOFTMAX_FLASH_V3)
        acsim_softmax_flash_v3(job->setup, job->dst.view, job->src.view, state,
                               (acsim_flash_shift){job->mean.view, job->in_mean.view, LOOP_COUNT, 8, ALPHA});
    else if (kind >= ACSIM_SOFTMAX_FLASH)
        acsim_softmax_flash(job->setup, job->dst.view, job->src.view, state,
                            job->setup.form.compact ? &job->row_max.view : NULL);
    else if (kind == ACSIM_SOFTMAX_SIMPLE)
        acsim_softmax(job->setup, job->dst.view, &job->in_sum.view, &job->in_max.view, job->src.view);
    else
        acsim_softmax(job->setup, job->dst.view, &job->sum.view, &job->max.view, job->src.view);
}

static acsim_dtype type_of(uint32_t size)
{
    return size == 2 ? ACSIM_F16 : ACSIM_F32;
}

static size_t copies(const struct job *job, struct array array)
{
    return job->setup.form.compact ? 1 : 32 / size_of(array.type);
}

static size_t place(const struct job *job, size_t row, size_t column)
{
    acsim_softmax_shape shape = job->setup.shape;
    return job->setup.form.nz ? (column / 16 * shape.rows + row) * 16 + column % 16 : row * shape.stride + column;
}

static void prepare(struct job *job, uint64_t *seed, acsim_softmax_form form, uint32_t rows, uint32_t length)
{
    scene_begin(seed);
    acsim_dtype type = type_of(form.size), sum_type = type_of(form.sum_size);
    uint32_t stride = padded(length, form.nz ? ACSIM_F16 : type), count = rows * stride;
    uint32_t sums = rows * (form.compact ? 1 : 32 / form.sum_size);
    job->setup = (acsim_softmax_setup){form, {rows, stride, length}, .tiling = &job->tiling, .tmp = &job->tmp};
    job->tmp = temporary(acsim_softmax_tmp_size(form, SHAPE(rows, stride)).least);
    job->tiling = acsim_softmax_tile(form, SHAPE(rows, stride), job->tmp.size);
    job->src = numbers(type, count, -8, 8);
    job->grad = numbers(type, count, -2, 2);
    job->dst = pick(seed, 0, 1) ? job->src : numbers(type, count, 0, 0);
    job->in_sum = numbers(sum_type, sums, 1, 9);
    job->in_max = numbers(sum_type, sums, 6, 10);
    job->in_mean = numbers(sum_type, sums, -0.1, 0.1);
    bool in_place = pick(seed, 0, 1);
    job->sum = in_place ? job->in_sum : numbers(sum_type, sums, 0, 0);
    job->max = in_place ? job->in_max : numbers(sum_type, sums, 0, 0);
    job->mean = in_place ? job->in_mean : numbers(sum_type, sums, 0, 0);
    job->row_max = numbers(sum_type, sums, 0, 0);
    job->exp_max = numbers(type, rows * (form.compact ? 1 : 32 / form.size), 0, 0);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = length; i < stride; i++)
            put(job->src, place(job, row, i), NAN);
}

static double value_of(const struct job *job, struct array array, size_t row)
{
    return get(array, row * copies(job, array));
}

static void want_value(const struct job *job, struct array array, size_t row, double value, double scale)
{
    for (size_t i = 0; i < copies(job, array); i++)
        want(array, row * copies(job, array) + i, value, scale);
}

static void want_gradient(const struct job *job, size_t row, const double *y)
{
    size_t length = job->setup.shape.length;
    double sum = 0, scale = 0;
    for (size_t i = 0; i < length; i++) {
        sum += get(job->grad, place(job, row, i)) * y[i];
        scale += fabs(y[i]);
    }
    if (job->setup.form.kind == ACSIM_SOFTMAX_GRAD_FRONT)
        want_value(job, job->sum, row, sum, scale);
    for (size_t i = 0; i < length && job->setup.form.kind == ACSIM_SOFTMAX_GRAD; i++)
        want(job->dst, place(job, row, i), (get(job->grad, place(job, row, i)) - sum) * y[i], scale * y[i]);
}

/* Gives the mean. */
static double shift_parts(double *x, size_t length)
{
    double means[8] = {0}, mean = 0;
    for (size_t i = 0; i < length; i++) {
        means[i < 512 ? i / 64 : i % 64 / 8] += x[i] * 8 / length;
        mean += x[i] / length;
    }
    for (size_t i = 0; i < length; i++)
        x[i] -= (mean - means[i * 8 / length]) * ALPHA / (1 - ALPHA);
    return mean;
}

static double largest(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static void want_row(const struct job *job, size_t row)
{
    acsim_softmax_form form = job->setup.form;
    size_t length = job->setup.shape.length;
    double x[LONGEST], max = -INFINITY, sum = 0, own_shift = 0, in_shift = 0;
    for (size_t i = 0; i < length; i++)
        x[i] = get(job->src, place(job, row, i));
    if (form.kind >= ACSIM_SOFTMAX_GRAD) {
        want_gradient(job, row, x);
        return;
    }
    if (form.kind == ACSIM_SOFTMAX_FLASH_V3) {
        double own = shift_parts(x, length), in = value_of(job, job->in_mean, row);
        double mean = form.update ? (own + in * (LOOP_COUNT - 1)) / LOOP_COUNT : own;
        own_shift = (own - mean) * ALPHA / (1 - ALPHA);
        in_shift = (in - mean) * ALPHA / (1 - ALPHA);
        want_value(job, job->mean, row, mean, 1);
    }
    for (size_t i = 0; i < length; i++)
        max = largest(max, x[i] + own_shift);
    if (form.compact && form.update)
        want_value(job, job->row_max, row, max, 0);
    double in_max = value_of(job, job->in_max, row) + in_shift, in_sum = value_of(job, job->in_sum, row);
    max = form.kind == ACSIM_SOFTMAX_SIMPLE ? in_max : form.update ? largest(max, in_max) : max;
    for (size_t i = 0; i < length; i++)
        sum += x[i] = exp(x[i] + own_shift - max);
    bool divides = form.kind <= ACSIM_SOFTMAX_FLASH;
    if (form.update) {
        double decay = exp(in_max - max);
        sum += decay * in_sum;
        decay *= divides ? in_sum / sum : 1;
        want_value(job, job->exp_max, row, decay, decay);
    }
    if (form.kind == ACSIM_SOFTMAX_SIMPLE) {
        sum = in_sum;
    } else {
        want_value(job, job->sum, row, sum, sum);
        want_value(job, job->max, row, max, form.kind == ACSIM_SOFTMAX_FLASH_V3 ? max : 0);
    }
    for (size_t i = 0; i < length; i++) {
        double y = divides ? x[i] / sum : x[i];
        bool logs = form.kind == ACSIM_SOFTMAX_LOG;
        want(job->dst, place(job, row, i), logs ? log10(y) : y, logs ? 1 : y);
    }
}

static void check(const struct job *job, int round)
{
    for (size_t row = 0; row < job->setup.shape.rows; row++)
        want_row(job, row);
    scene_check(CHIPS[round / 8 % 2], call, job, "softmax", round);
}

static acsim_softmax_form random_form(uint64_t *seed, acsim_softmax_kind kind)
{
    bool v3 = kind == ACSIM_SOFTMAX_FLASH_V3, flash = kind >= ACSIM_SOFTMAX_FLASH && kind <= ACSIM_SOFTMAX_FLASH_V3;
    acsim_softmax_form form = {kind, v3 ? 2 : 2 * pick(seed, 1, 2), 4, flash && pick(seed, 0, 2)};
    if (!v3 && (kind == ACSIM_SOFTMAX_LOG || kind >= ACSIM_SOFTMAX_GRAD || pick(seed, 0, 1)))
        form.sum_size = form.size;
    form.nz = !v3 && kind != ACSIM_SOFTMAX_FLASH && pick(seed, 0, 2) == 0;
    form.compact = kind == ACSIM_SOFTMAX_FLASH_V2 && !form.nz && pick(seed, 0, 1);
    return form;
}

Test(softmax, every_form_follows_its_formula_on_ragged_shapes_with_the_smallest_temporary)
{
    uint64_t seed = 1;
    for (int round = 0; round < 240; round++) {
        struct job job;
        acsim_softmax_form form = random_form(&seed, round % 8);
        uint32_t length = form.kind == ACSIM_SOFTMAX_FLASH_V3 ? 64 * pick(&seed, 8, 12) : pick(&seed, 1, 200);
        prepare(&job, &seed, form, pick(&seed, 1, 9), length);
        check(&job, round);
    }
}

Test(softmax, masks_infinities_and_nans_behave_as_in_the_formula)
{
    uint64_t seed = 2;
    for (int round = 0; round < 24; round++) {
        struct job job;
        prepare(&job, &seed, random_form(&seed, round % 5), 5, 70);
        for (size_t i = 0; i < 70; i++) {
            put(job.src, place(&job, 0, i), -INFINITY);
            put(job.src, place(&job, 1, i), i % 3 ? -INFINITY : 1);
        }
        put(job.src, place(&job, 2, 69), INFINITY);
        put(job.src, place(&job, 3, 5), NAN);
        check(&job, round);
    }
}

Test(softmax, padding_is_written_and_does_not_count_as_read)
{
    uint64_t seed = 3;
    for (int nz = 0; nz < 2; nz++) {
        struct job job;
        prepare(&job, &seed, (acsim_softmax_form){ACSIM_SOFTMAX, 2, 4, .nz = nz}, 3, 37);
        cr_expect_eq(bytes_declared(call, &job, "src"), 3 * 37 * 2);
        cr_expect_eq(bytes_declared(call, &job, "dst"), 3 * 48 * 2);
        cr_expect_gt(bytes_declared(call, &job, "sharedTmpBuffer"), 0);
    }
}

static void expect_refusal(const struct job *job, const char *kind, const char *fragment)
{
    struct run_result result = run_in_ub(CHIPS[0], call, job);
    expect_finding(result, kind, fragment);
}

Test(softmax, bad_temporaries_tilings_and_shapes_are_errors)
{
    uint64_t seed = 4;
    struct job job;
    const acsim_softmax_form form = {ACSIM_SOFTMAX, 4, 4};
    prepare(&job, &seed, form, 16, 40);
    job.tmp.size -= 32;
    expect_refusal(&job, "local-overflow", "holds 416 bytes, and the device needs 448");
    job.tmp.size += 32;
    job.tiling = acsim_softmax_tile(form, SHAPE(16, 40), 1 << 16);
    expect_refusal(&job, "local-overflow", "needs 4096");
    job.tiling = acsim_softmax_tile(form, SHAPE(16, 40), 400);
    expect_refusal(&job, "bad-argument", "splitM is 0");

    prepare(&job, &seed, form, 16, 40);
    job.tmp.offset = job.src.view.offset;
    expect_refusal(&job, "overlap", "sharedTmpBuffer");
    job.setup.shape.length = 41;
    expect_refusal(&job, "bad-argument", "oriSrcK is 41, outside 1..40");
    job.setup.shape.stride = 42;
    expect_refusal(&job, "misaligned", "srcK is 42");
    job.setup.shape.rows = 0;
    expect_refusal(&job, "bad-argument", "SetShapeInfo");
}

static bool adjusted;

static void adjust(const void *args)
{
    const struct job *job = args;
    adjusted = acsim_softmax_adjust(job->setup.form, job->setup.shape, job->src.view, job->in_max.view,
                                    job->setup.form.sum_size == 2 ? 0xfc00 : 0xff800000, 0.5F);
}

Test(softmax, adjusting_fills_just_the_rows_with_that_maximum)
{
    uint64_t seed = 5;
    for (int round = 0; round < 16; round++) {
        struct job job;
        prepare(&job, &seed, random_form(&seed, ACSIM_SOFTMAX_FLASH_V2), 6, 48);
        size_t chosen = round % 7;
        if (chosen < 6)
            put(job.in_max, chosen * copies(&job, job.in_max), -INFINITY);
        for (size_t i = 0; i < 6 * 48; i++) {
            size_t at = place(&job, i / 48, i % 48);
            want(job.src, at, i / 48 == chosen ? 0.5 : get(job.src, at), 0);
        }
        scene_check(CHIPS[round % 2], adjust, &job, "adjust", round);
        cr_expect_eq(adjusted, chosen < 6);
    }
}
