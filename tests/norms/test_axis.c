#include "norms/scene.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(axis, .timeout = 60);

struct job {
    acsim_axis axis;
    acsim_dtype sum_type;
    uint32_t stride;
    acsim_local tmp;
    struct array dst, src, other;
};

static void reduce(const void *args)
{
    const struct job *job = args;
    acsim_reduce_axis(job->axis, job->dst.view, job->src.view, &job->tmp);
}

static double join(acsim_axis_reduction reduction, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    const double results[] = {a + b, a + b, a * b, fmax(a, b), fmin(a, b), a || b, a && b};
    return results[reduction];
}

static void prepare(struct job *job, uint64_t *seed, acsim_axis axis, int chip)
{
    scene_begin(seed);
    bool truth = axis.reduction >= ACSIM_AXIS_ANY, product = axis.reduction == ACSIM_AXIS_PRODUCT;
    bool real = axis.type <= ACSIM_BF16;
    uint32_t stride = chip && !truth && !product ? axis.columns : padded(axis.columns, axis.type);
    *job = (struct job){axis, .stride = stride, .tmp = temporary(acsim_reduce_axis_tmp_size(axis).least)};
    job->dst = room(axis.type, axis.down_columns ? axis.columns : axis.rows);
    job->src = numbers(axis.type, axis.rows * stride, product ? 0.8 : real ? -4 : 0, product ? 1.2 : real ? 4 : 100);
    for (size_t i = 0; truth && i < axis.rows * stride; i++)
        put(job->src, i,
            (pick(seed, 0, axis.down_columns ? axis.rows : axis.columns) == 0) == (axis.reduction == ACSIM_AXIS_ANY));
    if (real)
        spoil_padding(job->src, axis.rows, stride, axis.columns);
    if (real && !truth && pick(seed, 0, 3) == 0)
        put(job->src, 0, pick(seed, 0, 1) ? NAN : -INFINITY);
}

#define AS_TYPES(id, name, on_2201, on_3510) {on_2201, on_3510},
static const unsigned TYPES[][2] = {ACSIM_AXIS_REDUCTIONS(AS_TYPES)};

Test(axis, each_reduction_of_each_type_follows_its_formula_along_both_axes)
{
    uint64_t seed = 1;
    for (int round = 0; round < 24 * ACSIM_AXIS_COUNT; round++) {
        int chip = pick(&seed, 0, 1);
        acsim_axis axis = {round % ACSIM_AXIS_COUNT, .padded = true, .down_columns = round % 2};
        axis.rows = pick(&seed, 1, 20);
        axis.columns = pick(&seed, 1, 150);
        axis.reuse = pick(&seed, 0, 1);
        do
            axis.type = pick(&seed, 0, ACSIM_DTYPE_COUNT);
        while (!(TYPES[axis.reduction][chip] >> axis.type & 1));
        struct job job;
        prepare(&job, &seed, axis, chip);

        size_t count = axis.down_columns ? axis.rows : axis.columns, step = axis.down_columns ? job.stride : 1;
        for (size_t i = 0; i < (axis.down_columns ? axis.columns : axis.rows); i++) {
            size_t first = axis.down_columns ? i : i * job.stride;
            double result = get(job.src, first);
            for (size_t j = 1; j < count; j++)
                result = join(axis.reduction, result, get(job.src, first + j * step));
            const double scales[ACSIM_AXIS_COUNT] = {count, 1, result};
            want(job.dst, i, axis.reduction == ACSIM_AXIS_MEAN ? result / count : result, scales[axis.reduction]);
        }
        scene_check(CHIPS[chip], reduce, &job, "reduction", round);
    }
}

Test(axis, unpadded_rows_a_small_temporary_and_a_foreign_type_are_errors)
{
    uint64_t seed = 2;
    struct job job;
    prepare(&job, &seed, (acsim_axis){ACSIM_AXIS_SUM, ACSIM_F32, 5, 100, .padded = true}, 0);
    cr_expect_eq(bytes_declared(reduce, &job, "src"), 5 * 100 * 4);
    job.tmp.size = 1024;
    struct run_result result = run_in_ub(CHIPS[0], reduce, &job);
    expect_finding(result, "local-overflow", "needs 1280");
    job.axis.padded = false;
    result = run_in_ub(CHIPS[0], reduce, &job);
    expect_finding(result, "bad-argument", "srcInnerPad");
    job.axis.type = ACSIM_I32;
    result = run_in_ub(CHIPS[0], reduce, &job);
    expect_finding(result, "bad-argument", "int32_t");
}

static void mean(const void *args)
{
    const struct job *job = args;
    acsim_mean(job->axis.type, job->sum_type, job->dst.view, job->src.view, &job->tmp, job->axis.rows, job->stride,
               job->axis.columns);
}

Test(axis, mean_is_the_tree_sum_times_the_reciprocal_in_the_chosen_type)
{
    uint64_t seed = 3;
    for (int round = 0; round < 30; round++) {
        acsim_dtype type = round % 3 ? ACSIM_F16 : ACSIM_F32, sum_type = round % 3 == 1 ? ACSIM_F16 : ACSIM_F32;
        uint32_t rows = pick(&seed, 1, 9), length = pick(&seed, 1, 512);
        struct job job;
        prepare(&job, &seed, (acsim_axis){ACSIM_AXIS_MEAN, type, rows, length}, 0);
        job.sum_type = sum_type;
        job.tmp = temporary(acsim_mean_tmp_size(length, size_of(type), size_of(sum_type)).least);
        for (size_t row = 0; row < rows; row++) {
            double values[512];
            for (size_t i = 0; i < length; i++)
                values[i] = get(job.src, row * job.stride + i);
            double product = tree_sum(sum_type, values, length, 512) * round_to(sum_type, 1.0F / length);
            want(job.dst, row, round_to(type, round_to(sum_type, product)), 0);
        }
        scene_check(CHIPS[round % 2], mean, &job, "Mean", round);
    }
}

static void xor_sum(const void *args)
{
    const struct job *job = args;
    acsim_xor_sum(job->dst.view, job->src.view, job->other.view, &job->tmp, false, job->stride);
}

Test(axis, xor_sum_saturates)
{
    uint64_t seed = 4;
    const double ranges[][2] = {{0, 50}, {-50, 50}, {0, 30000}, {-30000, -1}};
    for (int round = 0; round < 4; round++) {
        scene_begin(&seed);
        struct job job = {.stride = 333, .tmp = temporary(3 * 333 * 2), .dst = room(ACSIM_I16, 1)};
        job.src = numbers(ACSIM_I16, 333, ranges[round][0], ranges[round][1]);
        job.other = numbers(ACSIM_I16, 333, 0, 50);
        double sum = 0;
        for (size_t i = 0; i < 333; i++)
            sum += (int)get(job.src, i) ^ (int)get(job.other, i);
        want(job.dst, 0, fmin(fmax(sum, -32768), 32767), 0);
        scene_check(CHIPS[0], xor_sum, &job, "ReduceXorSum", round);
    }
}
