#include "core/core.h"
#include "support/device.h"

#include <criterion/criterion.h>

TestSuite(addresses, .timeout = 60);

/* Walks the pattern byte by byte. */
static struct extent reference_extent(const struct footprint *shape)
{
    struct extent extent = {INT64_MAX, INT64_MIN};
    uint64_t taken = 0;
    for (int64_t repeat = 0; repeat < shape->repeats; repeat++) {
        for (uint64_t byte = 0; byte < shape->runs * shape->run_size; byte++) {
            uint64_t lane = byte * 8 / shape->lane_bits;
            if (shape->byte_limit && taken++ >= shape->byte_limit)
                break;
            if (shape->lane_mask && !(shape->lane_mask[lane / 64] >> lane % 64 & 1))
                continue;
            int64_t at = repeat * shape->repeat_stride + (int64_t)(byte / shape->run_size) * shape->run_stride +
                         (int64_t)(byte % shape->run_size);
            extent.first = at < extent.first ? at : extent.first;
            extent.end = at + 1 > extent.end ? at + 1 : extent.end;
        }
    }
    return extent.first == INT64_MAX ? (struct extent){0, 0} : extent;
}

Test(addresses, an_extent_encloses_exactly_the_touched_bytes)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        uint64_t mask[2];
        for (int i = 0; i < 2; i++)
            mask[i] = test_random(&seed) >> test_random(&seed) % 64 << test_random(&seed) % 64;
        struct footprint shape = {
            .run_size = 32,
            .runs = 1 + test_random(&seed) % 8,
            .repeats = 1 + test_random(&seed) % 5,
            .run_stride = (int64_t)(test_random(&seed) % 200) - 40,
            .repeat_stride = (int64_t)(test_random(&seed) % 900) - 100,
            .byte_limit = trial % 3 ? 0 : 4 * (test_random(&seed) % 400),
            .lane_mask = trial % 2 ? mask : NULL,
            .lane_bits = 16 << test_random(&seed) % 2,
        };
        struct extent got = footprint_extent(&shape), expected = reference_extent(&shape);
        cr_assert(got.first == expected.first && got.end == expected.end, "trial %d", trial);
    }
}

struct touch {
    uint8_t *gm; /* NULL for a 64-byte buffer in UB */
    int64_t offset;
    uint64_t size;
};

static void touch(const void *args)
{
    const struct touch *job = args;
    struct core *core = core_enter("Touch", NULL);
    acsim_local buffer = core_add_buffer(core, ACSIM_UB, 64, 64);
    struct operand operands[] = {
        job->gm ? gm_operand("dst", ACCESS_WRITE, job->gm + job->offset, job->size)
                : local_operand("dst", ACCESS_WRITE, acsim_local_advance(buffer, job->offset), job->size)};
    CORE_ISSUE(core, ACSIM_PIPE_V, FLOW_MIXED, operands);
}

static struct run_result run_touch(uint8_t *gm, int64_t offset, uint64_t size)
{
    return run_kernel(touch, &(struct touch){gm, offset, size}, (struct run_options){.check_gm = true});
}

Test(addresses, a_local_access_stays_in_its_buffer_and_starts_on_a_block)
{
    struct run_result result = run_touch(NULL, 32, 32);
    expect_clean(result);
    result = run_touch(NULL, 32, 33);
    expect_finding(result, "local-overflow", "dst writes bytes 32..65 of a UB buffer of 64 bytes, core 0");
    result = run_touch(NULL, 0, UINT64_MAX);
    expect_finding(result, "local-overflow", "which holds 196608 on dav-2201");
    result = run_touch(NULL, 4, 4);
    expect_finding(result, "misaligned", "offset 68 of UB");
}

Test(addresses, a_gm_access_stays_in_its_allocation_and_padding_is_a_warning)
{
    uint8_t *gm = test_gm_alloc(100);
    struct run_result result = run_touch(gm, 1, 99);
    expect_clean(result);
    result = run_touch(gm, 96, 32);
    expect_finding(result, "gm-out-of-bounds", "28 bytes of the padding");
    cr_expect(result.errors == 0);
    result = run_touch(gm, 96, 65);
    expect_finding(result, "gm-out-of-bounds", "bytes 96..161 of a device allocation of 100 bytes");
    cr_expect(result.errors == 1);
    result = run_touch(gm, -1, 2);
    expect_finding(result, "gm-out-of-bounds", "no live device allocation");
}
