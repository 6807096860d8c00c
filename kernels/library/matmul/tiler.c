/* Chooses a tiling: first each core's share, then its base blocks, then how many of those L1 holds. */
#include "library/matmul/rules.h"

enum { LONGEST_SIDE = 256, MOST_CORES = 1024, N_BUFFER_STEPS = 3 };

/* One of M, N and K. */
struct side {
    int64_t length;
    int64_t unit;  /* of a base block */
    int64_t grain; /* of a core's share */
    int64_t fixed; /* the share, if above 0 */
    int64_t least, most;
};

struct split {
    acsim_mnk single;
    acsim_mnk parts;
    double load; /* of the busiest core; 0 if there is no such split */
    int64_t traffic;
};

static int64_t given_or(int64_t given, int64_t fallback)
{
    return given > 0 ? given : fallback;
}

static int64_t common_multiple(int64_t a, int64_t b)
{
    int64_t multiple = b;
    while (multiple % a)
        multiple += b;
    return multiple;
}

/* A block's side is whole fractals, which are wider than 16 where narrow elements lie along it. */
static int64_t unit_of(acsim_dtype type, bool contiguous)
{
    return contiguous ? most_of(SIDE_UNIT, c0_of(type)) : SIDE_UNIT;
}

#define SIDE(request, axis, stored, side_unit, may_split)                                                              \
    side_of(given_or((request)->shape.axis, stored), side_unit, (request)->base.axis, (request)->single_multiple.axis, \
            (request)->single.axis, (request)->single_least.axis, (request)->single_most.axis, may_split)

static struct side side_of(int64_t length, int64_t unit, int64_t base, int64_t multiple, int64_t single, int64_t least,
                           int64_t most, bool may_split)
{
    /* A base that is too long is refused later, with its own reason. */
    int64_t grain = common_multiple(base > 0 && base <= INT16_MAX ? base : unit, given_or(multiple, 1));
    int64_t fixed = single > 0 ? least_of(single, length) : may_split ? 0 : length;
    return (struct side){length, unit, grain, fixed, least_of(least, length), given_or(most, length)};
}

/* The share that gives `parts` parts, or 0 if none does. A fixed share counts as one part. */
static int64_t share_of(const struct side *side, int64_t parts)
{
    if (side->fixed)
        return parts == 1 ? side->fixed : 0;
    int64_t share = least_of(padded_to(count_of(side->length, parts), side->grain), side->length);
    return count_of(side->length, share) == parts && share >= side->least && share <= side->most ? share : 0;
}

static struct split split_into(const struct side sides[3], acsim_mnk single, bool fixed_columns)
{
    /* Kernels often leave out SetTail, so a ragged split has to be much faster than an even one to be chosen. */
    bool ragged = sides[0].length % single.m || sides[1].length % single.n || sides[2].length % single.k;
    return (struct split){
        .single = single,
        .parts = {count_of(sides[0].length, single.m), count_of(sides[1].length, single.n),
                  count_of(sides[2].length, single.k)},
        .load = (double)single.m * single.n * single.k * (ragged ? 1.5 : 1),
        /* Iterate goes down a column of blocks with its part of B in L1, so with a set width few columns are best. */
        .traffic = fixed_columns ? single.n : (int64_t)single.m + single.n,
    };
}

static bool is_better(const struct split *split, const struct split *best)
{
    if (!best->load || split->load != best->load)
        return !best->load || split->load < best->load;
    return split->parts.k != best->parts.k ? split->parts.k < best->parts.k : split->traffic <= best->traffic;
}

static struct split best_split(const struct side sides[3], const acsim_tiling_request *request)
{
    int64_t cores = least_of(given_or(request->cores, 1), MOST_CORES);
    for (int i = 0; i < 3; i++)
        if (sides[i].fixed)
            cores = most_of(cores / count_of(sides[i].length, sides[i].fixed), 1);

    struct split best = {0};
    for (int64_t m = 1; m <= cores; m++)
        for (int64_t n = 1; m * n <= cores; n++)
            for (int64_t k = 1; m * n * k <= cores; k++) {
                acsim_mnk single = {share_of(&sides[0], m), share_of(&sides[1], n), share_of(&sides[2], k)};
                if (!single.m || !single.n || !single.k)
                    continue;
                struct split split = split_into(sides, single, request->base.n > 0);
                if (is_better(&split, &best))
                    best = split;
            }
    return best;
}

/* The longest side up to `limit`, or one at least half as long that divides the share. */
static int32_t base_side(int64_t share, int64_t unit, int64_t limit, int64_t least, int64_t most)
{
    least = padded_to(most_of(least, 1), unit);
    int64_t longest = least_of(least_of(limit, given_or(most, limit)), padded_to(share, unit)) / unit * unit;
    for (int64_t side = longest; side >= least && 2 * side >= longest; side -= unit)
        if (share % side == 0)
            return (int32_t)side;
    return (int32_t)least_of(most_of(longest, least), INT32_MAX);
}

#define BASE_SIDE(request, axis, share, unit, limit)                                                                   \
    given_or((request)->base.axis, base_side(share, unit, limit, (request)->base_least.axis, (request)->base_most.axis))

static void choose_bases(acsim_cube_tiling *tiling, const acsim_tiling_request *request, const struct side sides[3],
                         const int64_t sizes[])
{
    const acsim_matmul_types *types = &request->types;
    int64_t area = sizes[ACSIM_L0C] / BYTES_PER_SUM / (request->schedule == ACSIM_OUTER_PRODUCT ? 2 : 1);
    /* A vector core needs room for a block and for what it makes of it. */
    while (memory_of(&types->c) == ACSIM_UB && 2 * size_in_bytes(area, types->c.dtype) > sizes[ACSIM_UB])
        area /= 2;
    /* The elements of a block of A or B that leave room for double buffering in L0 and in L1. */
    int64_t elements = least_of(sizes[ACSIM_L0A] / 2, sizes[ACSIM_L1] / 5) * 8 / acsim_dtype_bits(types->a.dtype);
    int64_t longest = least_of(LONGEST_SIDE, elements / given_or(request->base.k, sides[2].unit));

    int64_t widest = least_of(longest, request->has_bias ? sizes[ACSIM_BT] / BYTES_PER_SUM : longest);
    int64_t rows = given_or(request->base.m, least_of(padded_to(tiling->singleCoreM, sides[0].unit), longest / 2));
    widest = least_of(widest, area / most_of(rows, sides[0].unit));
    tiling->baseN = BASE_SIDE(request, n, tiling->singleCoreN, sides[1].unit, widest);
    tiling->baseM = BASE_SIDE(request, m, tiling->singleCoreM, sides[0].unit, least_of(longest, area / tiling->baseN));
    tiling->baseK =
        BASE_SIDE(request, k, tiling->singleCoreK, sides[2].unit, elements / most_of(tiling->baseM, tiling->baseN));
}

static void choose_buffers(acsim_cube_tiling *tiling, const acsim_tiling_request *request, const int64_t sizes[])
{
    const acsim_matmul_types *types = &request->types;
    int64_t a = a_block_size(tiling, types), b = b_block_size(tiling, types);
    int64_t sums = (int64_t)tiling->baseM * tiling->baseN * BYTES_PER_SUM;
    int64_t bias = request->has_bias ? (int64_t)tiling->baseN * BYTES_PER_SUM : 0;
    bool outer = request->schedule == ACSIM_OUTER_PRODUCT;
    tiling->dbL0A = acsim_buffer_count(a, sizes[ACSIM_L0A]);
    tiling->dbL0B = acsim_buffer_count(b, sizes[ACSIM_L0B]);
    tiling->dbL0C = outer ? 1 : acsim_buffer_count(sums, sizes[ACSIM_L0C]);

    tiling->stepM = request->schedule == ACSIM_N_BUFFER_33 ? count_of(tiling->singleCoreM, tiling->baseM)
                                                           : 1 + (outer && request->n_first);
    tiling->stepN = 1 + (outer && !request->n_first);
    int64_t size = a * tiling->stepM + b * tiling->stepN, room = sizes[ACSIM_L1] - bias;
    int32_t step = acsim_k_step(size, count_of(tiling->singleCoreK, tiling->baseK), room);
    int32_t buffers = acsim_buffer_count(size * step, room);
    tiling->stepKa = tiling->stepKb = step;
    tiling->depthA1 = tiling->stepM * step * buffers;
    tiling->depthB1 = tiling->stepN * step * buffers;
    tiling->shareL1Size = (int32_t)least_of(size * step * buffers + bias, INT32_MAX);
    tiling->shareL0CSize = (int32_t)least_of(sums * tiling->dbL0C, INT32_MAX);
}

static acsim_cube_tiling restate(const acsim_tiling_request *request, const struct side sides[3], struct split split)
{
    acsim_batch_axes a = request->a_axes, b = request->b_axes, c = request->c_axes;
    /* clang-format off */
    return (acsim_cube_tiling){
        .usedCoreNum = least_of((int64_t)split.parts.m * split.parts.n, INT32_MAX / split.parts.k) * split.parts.k,
        .M = given_or(request->stored_m, sides[0].length), .N = given_or(request->stored_n, sides[1].length),
        .Ka = given_or(request->stored_ka, sides[2].length), .Kb = given_or(request->stored_kb, sides[2].length),
        .singleCoreM = split.single.m, .singleCoreN = split.single.n, .singleCoreK = split.single.k,
        .isBias = request->has_bias, .iterateOrder = request->n_first,
        .batchM = 1, .batchN = 1, .singleBatchM = 1, .singleBatchN = 1, .BatchNum = request->batches,
        .ALayoutInfoB = a.b, .ALayoutInfoS = a.s, .ALayoutInfoN = a.n, .ALayoutInfoG = a.g, .ALayoutInfoD = a.d,
        .BLayoutInfoB = b.b, .BLayoutInfoS = b.s, .BLayoutInfoN = b.n, .BLayoutInfoG = b.g, .BLayoutInfoD = b.d,
        .CLayoutInfoB = c.b, .CLayoutInfoS1 = c.s, .CLayoutInfoN = c.n, .CLayoutInfoG = c.g, .CLayoutInfoS2 = c.d,
    };
    /* clang-format on */
}

static bool base_is_within(const char *name, int32_t base, int32_t share, int64_t unit, char reason[ACSIM_REASON_SIZE])
{
    return base <= padded_to(share, unit) ||
           refuse(reason, "%s is fixed at %d, and a core's share of that side is only %d", name, base, share);
}

static bool suits_schedule(const acsim_cube_tiling *tiling, acsim_schedule schedule, char reason[ACSIM_REASON_SIZE])
{
    int64_t k_blocks = count_of(tiling->singleCoreK, tiling->baseK);
    if (schedule == ACSIM_OUTER_PRODUCT && k_blocks > tiling->stepKa)
        return refuse(reason, "OUTER_PRODUCT needs all of K in L1, and singleCoreK is %d", tiling->singleCoreK);
    if (schedule == ACSIM_N_BUFFER_33 &&
        (tiling->stepM > N_BUFFER_STEPS || k_blocks > least_of(tiling->stepKa, N_BUFFER_STEPS)))
        return refuse(reason, "N_BUFFER_33 needs a core's A within 3 x 3 base blocks, and it is %d x %d",
                      tiling->singleCoreM, tiling->singleCoreK);
    return true;
}

static struct tiling_rules rules_of(const acsim_tiling_request *request)
{
    struct tiling_rules rules = {.types = &request->types, .has_bias = request->has_bias, .large_loads = true};
    const int32_t allowed[ACSIM_MEMORY_COUNT] = {[ACSIM_L1] = request->l1_size,
                                                 [ACSIM_L0C] = request->l0c_size,
                                                 [ACSIM_UB] = request->ub_size,
                                                 [ACSIM_BT] = request->bt_size};
    const acsim_chip *chip = (request->soc ? request->soc : acsim_soc_default())->chip;
    for (int memory = 0; memory < ACSIM_MEMORY_COUNT; memory++)
        rules.sizes[memory] = least_of(given_or(allowed[memory], INT32_MAX), chip->memory_size[memory]);
    return rules;
}

bool acsim_plan_tiling(const acsim_tiling_request *request, acsim_tiling_plan *plan, char reason[ACSIM_REASON_SIZE])
{
    const acsim_matmul_types *types = &request->types;
    if (!types_are_valid(types, request->has_bias, reason))
        return false;
    if (most_of(request->base.m, most_of(request->base.n, request->base.k)) > INT16_MAX)
        return refuse(reason, "a base block of %d x %d x %d fits no buffer", request->base.m, request->base.n,
                      request->base.k);

    /* What is already in L1 is one core's. */
    bool a_in_l1 = memory_of(&types->a) == ACSIM_L1, b_in_l1 = memory_of(&types->b) == ACSIM_L1;
    int64_t n_unit = most_of(unit_of(types->b.dtype, !types->b.transposed), unit_of(types->c.dtype, true));
    const struct side sides[3] = {
        SIDE(request, m, request->stored_m, unit_of(types->a.dtype, types->a.transposed), !a_in_l1),
        SIDE(request, n, request->stored_n, n_unit, !b_in_l1),
        SIDE(request, k, least_of(request->stored_ka, request->stored_kb),
             unit_of(types->a.dtype, true) * (types->sparse ? 2 : 1), request->split_k && !a_in_l1 && !b_in_l1),
    };
    if (sides[0].length < 1 || sides[1].length < 1 || sides[2].length < 1)
        return refuse(reason, "M, N and K are %d, %d and %d; give them with SetShape or SetOrgShape",
                      (int)sides[0].length, (int)sides[1].length, (int)sides[2].length);
    struct split split = best_split(sides, request);
    if (!split.load)
        return refuse(reason, "no split over %d cores meets SetSingleRange and SetAlignSplit", request->cores);

    struct tiling_rules rules = rules_of(request);
    acsim_cube_tiling tiling = restate(request, sides, split);
    choose_bases(&tiling, request, sides, rules.sizes);
    choose_buffers(&tiling, request, rules.sizes);
    if (!base_is_within("baseM", request->base.m, split.single.m, sides[0].unit, reason) ||
        !base_is_within("baseN", request->base.n, split.single.n, unit_of(types->b.dtype, true), reason) ||
        !suits_schedule(&tiling, request->schedule, reason) || !tiling_is_valid(&tiling, &rules, reason))
        return false;
    *plan = (acsim_tiling_plan){tiling, split.parts};
    return true;
}
