#include "move/scene.h"
#include "support/process.h"

#include <math.h>
#include <sys/mman.h>

TestSuite(atomics, .timeout = 60);

static const acsim_dtype types[] = {ACSIM_I8, ACSIM_I16, ACSIM_I32, ACSIM_F16, ACSIM_BF16, ACSIM_F32};

/* Every type holds these small integers exactly. */
static void store_small(uint8_t *to, acsim_dtype type, int value)
{
    float wide = (float)value;
    uint32_t bits = value;
    if (type == ACSIM_F32 || type == ACSIM_BF16)
        memcpy(&bits, &wide, 4);
    if (type == ACSIM_BF16)
        bits >>= 16;
    if (type == ACSIM_F16)
        bits = acsim_float_to_half(wide);
    memcpy(to, &bits, acsim_dtype_bits(type) / 8);
}

static void combined(struct scene *s)
{
    acsim_dtype type = types[pick(s, 0, 5)];
    acsim_atomic_op op = pick(s, ACSIM_ATOMIC_ADD, ACSIM_ATOMIC_MIN);
    uint32_t size = acsim_dtype_bits(type) / 8, count = pick(s, 0, 50), start = size * pick(s, 0, 20);
    for (uint32_t i = 0; i < count; i++) {
        int old = (int)pick(s, 0, 120) - 60, given = (int)pick(s, 0, 120) - 60;
        store_small(s->gm + start + i * size, type, old);
        store_small(s->ub + i * size, type, given);
        store_small(s->want_ub + i * size, type, given);
        store_small(s->want_gm + start + i * size, type,
                    op == ACSIM_ATOMIC_ADD                      ? old + given
                    : (old > given) == (op == ACSIM_ATOMIC_MAX) ? old
                                                                : given);
    }
    acsim_set_atomic(op, type);
    acsim_copy_out_bytes(s->gm + start, ub_at(0), size, (acsim_bursts){1, count * size}, false);
    acsim_disable_atomic();
    acsim_copy_out(s->gm + 4096, ub_at(4096), 1, 64);
    memcpy(s->want_gm + 4096, s->want_ub + 4096, 64);
}

Test(atomics, each_type_adds_and_compares_until_the_mode_is_switched_off)
{
    check_property(combined, "dav-2201");
}

static void special_values(const void *args)
{
    memcpy(acsim_local_pointer(ub_at(0)), (float[]){NAN, 1, 0.0F, -0.0F}, 16);
    acsim_set_atomic(ACSIM_ATOMIC_MAX, ACSIM_F32);
    acsim_copy_out_bytes((void *)args, ub_at(0), 4, (acsim_bursts){1, 16}, false);
    acsim_disable_atomic();
}

Test(atomics, a_maximum_keeps_nan_and_prefers_positive_zero)
{
    float gm[] = {1, NAN, -0.0F, 0.0F};
    struct run_result result = run_kernel(special_values, gm, (struct run_options){0});
    expect_clean(result);
    cr_expect(isnan(gm[0]) && isnan(gm[1]) && !signbit(gm[2]) && !signbit(gm[3]));
}

enum { ROUNDS = 2000, WIDTH = 64, CORES = 4 };

struct totals {
    int32_t copied[WIDTH];
    float scalar;
    uint64_t swapped;
};

static void add_many_times(const void *args)
{
    struct totals *totals = (struct totals *)args;
    int32_t *ones = acsim_local_pointer(ub_at(0));
    for (int i = 0; i < WIDTH; i++)
        ones[i] = 1;
    acsim_set_atomic(ACSIM_ATOMIC_ADD, ACSIM_I32);
    for (int round = 0; round < ROUNDS; round++) {
        acsim_copy_out(totals->copied, ub_at(0), 4, WIDTH);
        acsim_scalar_atomic(ACSIM_ATOMIC_ADD, ACSIM_F32, &totals->scalar, 0x3f800000, 0);
        for (uint64_t guess = 0, seen;
             (seen = acsim_scalar_atomic(ACSIM_ATOMIC_CAS, ACSIM_U64, &totals->swapped, guess + 1, guess)) != guess;)
            guess = seen;
    }
    acsim_disable_atomic();
}

static int add_in_a_process(void *totals)
{
    struct run_result result = run_kernel(add_many_times, totals, (struct run_options){"dav-3510", CORES});
    return (int)(result.errors + result.warnings);
}

Test(atomics, no_update_is_lost_between_cores_or_processes)
{
    struct totals *totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t other = start_child(add_in_a_process, totals);
    cr_expect_eq(add_in_a_process(totals), 0);
    cr_expect_eq(wait_for_child(other), 0);
    for (int i = 0; i < WIDTH; i++)
        cr_assert_eq(totals->copied[i], 2 * CORES * ROUNDS);
    cr_expect_eq(totals->scalar, 2 * CORES * ROUNDS);
    cr_expect_eq(totals->swapped, 2 * CORES * ROUNDS);
}

static void scalar_operations(const void *args)
{
    uint64_t *words = (uint64_t *)args;
    words[4] = acsim_scalar_atomic(ACSIM_ATOMIC_MAX, ACSIM_I64, &words[0], -1, 0);
    words[5] = acsim_scalar_atomic(ACSIM_ATOMIC_MAX, ACSIM_U64, &words[1], -1, 0);
    words[6] = acsim_scalar_atomic(ACSIM_ATOMIC_EXCHANGE, ACSIM_U32, &words[2], 9, 0);
    words[7] = acsim_scalar_atomic(ACSIM_ATOMIC_CAS, ACSIM_U32, &words[3], 9, 5);
}

Test(atomics, scalar_atomics_return_the_old_value_and_mind_signs)
{
    uint64_t words[8] = {1, 2, 0x700000003, 4}, expected[] = {1, UINT64_MAX, 0x700000009, 4, 1, 2, 3, 4};
    struct run_result result = run_kernel(scalar_operations, words, (struct run_options){.soc = "dav-3510"});
    expect_clean(result);
    cr_expect_arr_eq(words, expected, sizeof words);
}
