#include "check/checker.h"
#include "norms/scene.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

TestSuite(norms, .timeout = 60);

enum kind { LAYER, DEEP, ROWS, NORMALIZE, RMS, BATCH, GROUP, GRAD, GRAD_BETA, KIND_COUNT };
enum { GROUPS = 2, CHANNELS = 3 };
static const double EPSILON = 0x1p-7, ALPHA = 1.5;

/* For GroupNorm a row is a channel. */
struct job {
    enum kind kind;
    acsim_dtype type;
    acsim_norm_rows shape;
    bool reuse;
    acsim_local tmp;
    uint32_t tiled_for;
    struct array dst, src, other, gamma, beta, mean, variance, second;
};

static acsim_shape layers_of(const struct job *job, int64_t *dims, size_t rank, bool original)
{
    acsim_norm_rows shape = job->shape;
    uint32_t width = original ? shape.length : shape.stride;
    if (job->kind == GROUP)
        memcpy(dims, (int64_t[]){shape.rows / (GROUPS * CHANNELS), GROUPS * CHANNELS, 1, shape.length}, 32);
    else if (job->kind == ROWS || job->kind == NORMALIZE)
        memcpy(dims, (int64_t[]){shape.rows, shape.length}, 16);
    else
        memcpy(dims, (int64_t[]){shape.rows, 1, width, shape.length}, 32);
    return (acsim_shape){dims, rank};
}

static uint64_t least_tmp(const struct job *job)
{
    int64_t dims[4] = {0};
    acsim_shape shape = layers_of(job, dims, 4, false);
    uint32_t size = size_of(job->type);
    const acsim_tmp_size sizes[KIND_COUNT] = {
        acsim_layer_norm_tmp_size(shape, size, job->reuse),
        acsim_deep_norm_tmp_size(shape, size, job->reuse, false),
        acsim_separate_norm_tmp_size(shape, size),
        acsim_normalize_tmp_size(shape, size_of(job->shape.weight_type), size),
        acsim_rms_norm_tmp_size(shape, size, false),
        acsim_batch_norm_tmp_size(shape, shape, size, false),
        acsim_group_norm_tmp_size(shape, size, job->reuse, GROUPS),
        /* For a single row of halves, the documented least is too little to tile. */
        {acsim_norm_grad_tmp_size(shape, size, job->reuse).least * (job->shape.rows == 1 && size == 2 ? 2 : 1)},
        acsim_norm_grad_beta_tmp_size(shape, size)};
    return sizes[job->kind].least;
}

static void call(const void *args)
{
    const struct job *job = args;
    acsim_norm norm = {job->type,     job->dst.view,   job->mean.view, job->variance.view,
                       job->src.view, job->gamma.view, job->beta.view, &job->tmp,
                       EPSILON,       job->reuse};
    int64_t dims[4], original_dims[4];
    acsim_shape shape = layers_of(job, dims, 4, false), three = {dims, 3};
    acsim_shape original = layers_of(job, original_dims, 3, true);
    uint32_t size = size_of(job->type), tmp = job->tiled_for;
    if (job->kind == LAYER) {
        acsim_layer_norm_tiling tiling = acsim_layer_norm_tile(shape, tmp, size, job->reuse);
        acsim_layer_norm(norm, &tiling);
    } else if (job->kind == DEEP) {
        acsim_layer_norm_tiling tiling;
        acsim_deep_norm_tile(&tiling, three, original, tmp, size, job->reuse, false);
        acsim_deep_norm(norm, job->other.view, ALPHA, &tiling);
    } else if (job->kind == ROWS) {
        acsim_separate_norm_tiling tiling = acsim_separate_norm_tile(shape, tmp, size);
        acsim_layer_norm_rows(norm, job->shape, true, &tiling);
    } else if (job->kind == NORMALIZE) {
        acsim_normalize(norm, job->shape, job->second.view);
    } else if (job->kind == RMS) {
        acsim_rms_norm_tiling tiling;
        acsim_rms_norm_tile(&tiling, three, original, tmp, size, false);
        acsim_rms_norm(job->type, norm.dst, norm.src, norm.gamma, norm.tmp, EPSILON, &tiling);
    } else if (job->kind == BATCH) {
        acsim_batch_norm_tiling tiling;
        acsim_batch_norm_tile(&tiling, three, original, tmp, size, false);
        acsim_batch_norm(norm, &tiling);
    } else if (job->kind == GROUP) {
        acsim_group_norm_tiling tiling = acsim_group_norm_tile(shape, tmp, size, job->reuse, GROUPS);
        acsim_group_norm(norm, &tiling);
    } else if (job->kind == GRAD) {
        acsim_norm_grad_tiling tiling = acsim_norm_grad_tile(shape, tmp, size, job->reuse);
        acsim_layer_norm_grad((acsim_norm_gradient){job->type, norm.dst, job->second.view, job->other.view, norm.src,
                                                    norm.variance, norm.mean, norm.gamma, norm.tmp, EPSILON,
                                                    job->reuse},
                              &tiling);
    } else {
        acsim_norm_grad_beta_tiling tiling = acsim_norm_grad_beta_tile(shape, tmp, size);
        acsim_layer_norm_grad_beta(job->type, norm.gamma, norm.beta, norm.src, job->other.view, norm.tmp, &tiling);
    }
}

static void prepare(struct job *job, uint64_t *seed, enum kind kind, acsim_dtype type, uint32_t rows, uint32_t length)
{
    scene_begin(seed);
    bool separate = kind == ROWS || kind == NORMALIZE;
    uint32_t stride = padded(length, type);
    length = kind == LAYER || kind == BATCH || kind == GRAD ? stride : length;
    rows = kind == GROUP ? (rows % 2 + 1) * GROUPS * CHANNELS : rows;
    acsim_dtype weight_type = separate && pick(seed, 0, 1) ? ACSIM_F32 : type;
    *job = (struct job){kind, type, {rows, length, stride, weight_type}, pick(seed, 0, 1)};
    job->shape.no_gamma = separate && pick(seed, 0, 2) == 0;
    job->shape.no_beta = kind == RMS || (separate && pick(seed, 0, 2) == 0);
    job->tmp = temporary(job->tiled_for = least_tmp(job));

    uint32_t weights = kind == BATCH ? rows : kind == GROUP ? GROUPS * CHANNELS : kind == GRAD_BETA ? stride : length;
    uint32_t statistics = kind == BATCH ? stride : kind == GROUP ? rows / CHANNELS : rows;
    job->src = numbers(type, rows * stride, -1, 3);
    job->other = numbers(type, rows * stride, -1, 1);
    spoil_padding(job->src, rows, stride, length);
    job->dst =
        (kind == LAYER || kind == RMS || kind == BATCH) && pick(seed, 0, 1) ? job->src : room(type, rows * stride);
    job->gamma = numbers(weight_type, weights, -2, 2);
    job->beta = numbers(weight_type, weights, -1, 1);
    job->mean = numbers(separate ? ACSIM_F32 : type, statistics, 0, 2);
    job->variance = numbers(separate ? ACSIM_F32 : type, statistics, 0.5, 2);
    job->second = kind == GRAD ? room(type, rows * stride) : room(ACSIM_F32, rows);
}

static double x_at(const struct job *job, size_t at)
{
    return job->kind == DEEP ? ALPHA * get(job->src, at) + get(job->other, at) : get(job->src, at);
}

/* A set of elements that share statistics: `runs` runs of `length`, a row apart. */
static void want_set(const struct job *job, size_t set, size_t first, size_t runs, size_t length)
{
    size_t stride = job->shape.stride, count = runs * length;
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count && job->kind != RMS; i++)
        mean += x_at(job, first + i / length * stride + i % length) / count;
    for (size_t i = 0; i < count; i++)
        variance += pow(x_at(job, first + i / length * stride + i % length) - mean, 2) / count;
    if (job->kind == NORMALIZE) {
        mean = get(job->mean, set);
        variance = get(job->variance, set);
    }
    double rstd = 1 / sqrt(variance + EPSILON);
    if (job->kind == NORMALIZE) {
        want(job->second, set, rstd, rstd);
    } else if (job->kind != RMS) {
        want(job->mean, set, mean, 1);
        want(job->variance, set, job->kind == ROWS ? rstd : variance, job->kind == ROWS ? rstd : 1);
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = first + i / length * stride + i % length, row = at / stride;
        size_t weight = job->kind == BATCH ? row : job->kind == GROUP ? row % (GROUPS * CHANNELS) : i;
        double gamma = job->shape.no_gamma ? 1 : get(job->gamma, weight);
        double beta = job->shape.no_beta ? 0 : get(job->beta, weight);
        want(job->dst, at, (x_at(job, at) - mean) * rstd * gamma + beta, 1 + rstd);
    }
}

static void want_gradient(const struct job *job, size_t row)
{
    size_t width = job->shape.stride, first = row * width;
    double mean = get(job->mean, row), spread = get(job->variance, row) + EPSILON, dvariance = 0, sum = 0, centred = 0;
    for (size_t i = 0; i < width; i++) {
        double g = get(job->other, first + i) * get(job->gamma, i), c = get(job->src, first + i) - mean;
        dvariance += -0.5 * g * c * pow(spread, -1.5);
        sum += -g * pow(spread, -0.5);
        centred += -2 * c;
    }
    double dmean = sum + dvariance / width * centred;
    for (size_t i = 0; i < width; i++) {
        double g = get(job->other, first + i) * get(job->gamma, i), c = get(job->src, first + i) - mean;
        want(job->dst, first + i, g / sqrt(spread) + (dvariance * 2 * c + dmean) / width, 4);
        want(job->second, first + i, c / sqrt(spread), 1);
    }
}

static void want_column_sums(const struct job *job, size_t column)
{
    double products = 0, sum = 0;
    for (size_t at = column; at < job->shape.rows * job->shape.stride; at += job->shape.stride) {
        products += get(job->src, at) * get(job->other, at);
        sum += get(job->other, at);
    }
    want(job->gamma, column, products, 4);
    want(job->beta, column, sum, 2);
}

static void check(const struct job *job, const char *chip, int round)
{
    acsim_norm_rows shape = job->shape;
    bool by_column = job->kind == BATCH || job->kind == GRAD_BETA;
    size_t runs = job->kind == GROUP ? CHANNELS : 1;
    for (size_t set = 0; set < (by_column ? shape.length : shape.rows / runs); set++) {
        if (job->kind == GRAD)
            want_gradient(job, set);
        else if (job->kind == GRAD_BETA)
            want_column_sums(job, set);
        else if (by_column)
            want_set(job, set, set, shape.rows, 1);
        else
            want_set(job, set, set * runs * shape.stride, runs, shape.length);
    }
    scene_check(chip, call, job, "norm", round);
}

Test(norms, each_follows_its_formula_on_ragged_shapes_with_the_smallest_temporary)
{
    uint64_t seed = 1;
    for (int round = 0; round < 24 * KIND_COUNT; round++) {
        struct job job;
        enum kind kind = round % KIND_COUNT;
        int chip = pick(&seed, 0, 2) == 0;
        acsim_dtype type = pick(&seed, ACSIM_F16, chip && (kind == ROWS || kind == NORMALIZE) ? ACSIM_BF16 : ACSIM_F32);
        prepare(&job, &seed, kind, type, pick(&seed, 1, 11), pick(&seed, 1, 200));
        check(&job, CHIPS[chip], round);
    }
}

Test(norms, a_nan_or_an_infinity_spoils_only_its_own_set_and_a_constant_row_gives_beta)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2 * GRAD; round++) {
        struct job job;
        prepare(&job, &seed, round / 2, round % 2 ? ACSIM_F16 : ACSIM_F32, 5, 64);
        for (size_t i = 0; i < 64; i++)
            put(job.src, 4 * 64 + i, 2);
        put(job.src, 3, NAN);
        put(job.src, 3 * 64 + 9, INFINITY);
        check(&job, CHIPS[0], round);
    }
}

Test(norms, halves_are_squared_in_float)
{
    uint64_t seed = 3;
    struct job job;
    prepare(&job, &seed, RMS, ACSIM_F16, 1, 100);
    for (size_t i = 0; i < 100; i++)
        put(job.src, i, 60000.0 - 99 * i);
    check(&job, CHIPS[0], 0);
}

Test(norms, too_small_a_temporary_or_a_tiling_made_for_one_is_an_error)
{
    uint64_t seed = 4;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct job job;
        prepare(&job, &seed, kind, ACSIM_F16, 5, 90);
        job.tmp.size /= 2;
        struct run_result result = run_in_ub(CHIPS[0], call, &job);
        expect_finding(result, "local-overflow", "sharedTmpBuffer holds");
        job.tmp.size *= 2;
        job.tiled_for = 64;
        result = run_in_ub(CHIPS[0], call, &job);
        if (kind != NORMALIZE)
            expect_finding(result, "bad-argument", "less than the smallest temporary");
    }
}

Test(norms, padding_does_not_count_as_read_and_a_reused_source_counts_as_written)
{
    uint64_t seed = 5;
    struct job job;
    prepare(&job, &seed, GROUP, ACSIM_F32, 2, 13);
    job.reuse = false;
    cr_expect_eq(bytes_declared(call, &job, "inputX"), 6 * 13 * 4);
    job.reuse = true;
    cr_expect_eq(bytes_declared(call, &job, "inputX"), 2 * 6 * 13 * 4);
}

static size_t row_to_read;

/* Writes all but the padding and the last element of a source of three rows. */
static void normalise_and_read(const void *args)
{
    const struct job *job = args;
    acsim_local row = job->src.view;
    for (uint32_t i = 0; i < 3; i++, row.offset += job->shape.stride * 4)
        acsim_duplicate(ACSIM_F32, acsim_dense(row), 0, acsim_count(job->shape.length - (i == 2)));
    acsim_duplicate(ACSIM_F32, acsim_dense(job->gamma.view), 0, acsim_count(job->shape.length));
    call(job);
    acsim_local_element(job->dst.view, row_to_read * job->shape.stride, 4, ACSIM_GET_VALUE);
}

Test(norms, an_unwritten_element_spoils_its_row_and_no_other)
{
    uint64_t seed = 7;
    struct job job;
    prepare(&job, &seed, RMS, ACSIM_F32, 3, 99);
    for (row_to_read = 0; row_to_read < 3; row_to_read++) {
        struct run_result result = run_kernel(normalise_and_read, &job, (struct run_options){.observer = &checker});
        if (row_to_read < 2)
            expect_clean(result);
        else
            expect_finding(result, "uninitialised", "GetValue");
    }
}

struct stream {
    struct array x, means, squares, mean, variance, counts;
    acsim_local tmp;
    uint32_t total, lanes;
    bool listed;
};

static void welford(const void *args)
{
    const struct stream *stream = args;
    uint32_t lanes = stream->lanes, steps = (stream->total + lanes - 1) / lanes, rest = stream->total % lanes;
    acsim_local means = stream->means.view, squares = stream->squares.view, x = stream->x.view;
    for (uint32_t i = 0; i < steps; i++, x.offset += lanes * size_of(stream->x.type))
        acsim_welford_update(
            (acsim_welford){means, squares, means, squares, &stream->tmp}, stream->x.type, x,
            (acsim_welford_step){1, lanes, rest && i == steps - 1 ? rest : lanes, 1.0F / (i + 1), true});
    float weight = 1.0F / stream->total;
    acsim_welford_finalize((acsim_welford){stream->mean.view, stream->variance.view, means, squares, &stream->tmp},
                           (acsim_welford_counts){steps, lanes, steps, rest, steps - 1, rest ? lanes - rest : 0,
                                                  1.0F / lanes, weight, weight},
                           stream->listed ? &stream->counts.view : NULL);
}

Test(norms, welford_gives_the_mean_and_variance_of_a_stream)
{
    uint64_t seed = 6;
    for (int round = 0; round < 24; round++) {
        scene_begin(&seed);
        uint32_t lanes = 16 * pick(&seed, 1, 9), total = lanes * pick(&seed, 1, 5) + round % 3 * pick(&seed, 1, 7);
        struct stream stream = {numbers(round % 2 ? ACSIM_F16 : ACSIM_F32, total, -1, 5), .total = total,
                                .lanes = lanes, .listed = round >= 12};
        stream.means = room(ACSIM_F32, lanes);
        stream.squares = room(ACSIM_F32, lanes);
        stream.counts = room(ACSIM_I32, lanes);
        stream.mean = room(ACSIM_F32, 8);
        stream.variance = room(ACSIM_F32, 8);
        stream.tmp = temporary(1024);
        for (uint32_t i = 0; i < lanes; i++) {
            uint32_t count = (total - i + lanes - 1) / lanes;
            put(stream.means, i, 0);
            put(stream.squares, i, 0);
            put(stream.counts, i, count);
        }
        double mean = 0, variance = 0;
        for (size_t i = 0; i < total; i++)
            mean += get(stream.x, i) / total;
        for (size_t i = 0; i < total; i++)
            variance += pow(get(stream.x, i) - mean, 2) / total;
        want(stream.mean, 0, mean, 1);
        want(stream.variance, 0, variance, 1);
        scene_check(CHIPS[round % 5 == 0], welford, &stream, "Welford", round);
    }
}
