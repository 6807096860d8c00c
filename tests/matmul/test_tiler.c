/* Tilings, held to the limits that the vendor documents for TCubeTiling. */
#include "scene.h"

TestSuite(tiler, .timeout = 60);

static int32_t any_side(uint64_t *seed)
{
    return (int32_t)(pick(seed, 0, 1) ? pick(seed, 1, 1U << pick(seed, 1, 16)) : 16 * pick(seed, 1, 400));
}

static acsim_tiling_request any_request(uint64_t *seed)
{
    static const acsim_dtype inputs[] = {ACSIM_F16, ACSIM_BF16, ACSIM_F32, ACSIM_I8, ACSIM_I4};
    uint32_t choice = pick(seed, 0, 4);
    acsim_dtype input = inputs[choice], sum = choice < 3 ? ACSIM_F32 : ACSIM_I32;
    return (acsim_tiling_request){
        .types = {{input, .transposed = pick(seed, 0, 1)},
                  {input, .transposed = pick(seed, 0, 1)},
                  {pick(seed, 0, 1) ? sum : ACSIM_F16, pick(seed, 0, 1) ? ACSIM_AT_GM : ACSIM_AT_VECIN},
                  {sum}},
        .has_bias = pick(seed, 0, 1),
        .shape = {any_side(seed), any_side(seed), any_side(seed)},
        .cores = pick(seed, 1, 48),
        .split_k = pick(seed, 0, 3) == 0,
        .single_multiple.m = pick(seed, 0, 3) ? 0 : 64,
        .l1_size = pick(seed, 0, 1) ? 0 : pick(seed, 32, 512) << 10,
        .l0c_size = pick(seed, 0, 1) ? 0 : pick(seed, 16, 128) << 10,
    };
}

static bool covers(int64_t length, int64_t share, int64_t parts)
{
    return share <= length && share * parts >= length && share * (parts - 1) < length;
}

Test(tiler, every_tiling_fits_the_buffers_and_covers_the_output_once)
{
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        acsim_tiling_request request = any_request(&seed);
        acsim_tiling_plan plan;
        char reason[ACSIM_REASON_SIZE];
        cr_assert(acsim_plan_tiling(&request, &plan, reason), "case %d: %s", i, reason);

        const acsim_cube_tiling *t = &plan.tiling;
        int64_t bits = acsim_dtype_bits(request.types.a.dtype);
        int64_t a = bits * t->baseM * t->baseK / 8, b = bits * t->baseN * t->baseK / 8;
        int64_t bias = request.has_bias * t->baseN * 4, sums = 4L * t->baseM * t->baseN;
        bool covered = covers(request.shape.m, t->singleCoreM, plan.parts.m) &&
                       covers(request.shape.n, t->singleCoreN, plan.parts.n) &&
                       covers(request.shape.k, t->singleCoreK, plan.parts.k) &&
                       (request.split_k || plan.parts.k == 1) &&
                       t->usedCoreNum == plan.parts.m * plan.parts.n * plan.parts.k && t->usedCoreNum <= request.cores;
        bool aligned = t->baseM % 16 == 0 && t->baseN % 16 == 0 && t->baseK % 16 == 0 && t->baseK * bits % 256 == 0 &&
                       (!request.single_multiple.m || plan.parts.m == 1 || t->singleCoreM % 64 == 0);
        bool fit = a * t->dbL0A <= 65536 && b * t->dbL0B <= 65536 && bias <= 1024 &&
                   sums * t->dbL0C <= (request.l0c_size ? request.l0c_size : 131072) &&
                   a * t->depthA1 + b * t->depthB1 + bias <= (request.l1_size ? request.l1_size : 524288);
        bool stepped = t->stepKa > 0 && t->stepKa == t->stepKb && t->stepM == 1 && t->stepN == 1 &&
                       t->depthA1 == t->depthB1 && (t->depthA1 == t->stepKa || t->depthA1 == 2 * t->stepKa);
        if (!(covered && aligned && fit && stepped))
            cr_assert_fail("case %d: covered %d, aligned %d, fit %d, stepped %d", i, covered, aligned, fit, stepped);
    }
}

Test(tiler, an_even_split_beats_a_slightly_faster_ragged_one)
{
    acsim_cube_tiling tiling =
        tiling_for((acsim_tiling_request){.types = half_to_float(), .shape = {1024, 1024, 64}, .cores = 24});
    cr_expect(tiling.usedCoreNum == 16 && tiling.singleCoreM == 256 && tiling.singleCoreN == 256);
}

Test(tiler, fixed_shares_and_bases_are_kept)
{
    acsim_cube_tiling t = tiling_for((acsim_tiling_request){.types = half_to_float(),
                                                            .shape = {1000, 700, 500},
                                                            .cores = 8,
                                                            .single = {300, -1, -1},
                                                            .base = {80, 64, -1}});
    cr_expect(t.singleCoreM == 300 && t.baseM == 80 && t.baseN == 64 && t.usedCoreNum == 8);
}

static void expect_refusal(acsim_tiling_request request, const char *fragment)
{
    acsim_tiling_plan plan;
    char reason[ACSIM_REASON_SIZE] = "";
    cr_expect(!acsim_plan_tiling(&request, &plan, reason) && strstr(reason, fragment), "%s: %s", fragment, reason);
}

Test(tiler, an_impossible_request_is_refused_with_its_cause)
{
    acsim_matmul_types types = half_to_float();
    expect_refusal((acsim_tiling_request){.types = types}, "SetShape");
    expect_refusal((acsim_tiling_request){.types = types, .shape = {512, 512, 64}, .base = {256, 256}}, "L0C");
    expect_refusal((acsim_tiling_request){.types = types, .shape = {512, 512, 64}, .base = {24}}, "baseM is 24");
    expect_refusal((acsim_tiling_request){.types = types, .shape = {12, 512, 64}, .base = {32}}, "baseM is fixed");
    expect_refusal((acsim_tiling_request){.types = types, .shape = {512, 512, 64}, .single_most = {16}},
                   "SetSingleRange");
    types.c.dtype = ACSIM_I32;
    expect_refusal((acsim_tiling_request){.types = types, .shape = {16, 16, 16}}, "C cannot be int32_t");
}
