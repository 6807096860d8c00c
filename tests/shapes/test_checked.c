/* What the checker learns from these calls. */
#include "check/checker.h"
#include "shapes/call.h"

TestSuite(checked, .timeout = 60);

static struct run_result run_checked(void (*entry)(const void *args), uint32_t argument)
{
    return run_kernel(entry, &argument, (struct run_options){.soc = "dav-2201", .observer = &checker});
}

static void read_result(uint32_t index)
{
    acsim_pipe_barrier(ACSIM_PIPE_ALL);
    acsim_local_element(ub_at(DST), index, 4, ACSIM_GET_VALUE);
}

static void number_source(int32_t count)
{
    acsim_arange(ACSIM_I32, ub_at(SRC), 0, 1, count);
    acsim_pipe_barrier(ACSIM_PIPE_V);
}

static void broadcast_two_of_four(const void *index)
{
    const acsim_local tmp = tmp_of(0);
    number_source(2);
    acsim_expand(ACSIM_I32, ub_at(DST), ub_at(SRC), &tmp, 2, 1, (uint32_t[]){4, 100}, (uint32_t[]){4, 1});
    read_result(*(const uint32_t *)index);
}

static void unpad_a_row_and_a_half(const void *index)
{
    number_source(24);
    acsim_unpad(ACSIM_I32, ub_at(DST), ub_at(SRC), 3, &(acsim_unpad_tiling){2, 16});
    read_result(*(const uint32_t *)index);
}

Test(checked, undefined_elements_spoil_only_their_own_results)
{
    struct run_result result = run_checked(broadcast_two_of_four, 199);
    expect_clean(result);
    result = run_checked(broadcast_two_of_four, 200);
    expect_finding(result, "uninitialised", "");
    result = run_checked(unpad_a_row_and_a_half, 20);
    expect_clean(result);
    result = run_checked(unpad_a_row_and_a_half, 21);
    expect_finding(result, "uninitialised", "");
}

static void sort_beside_a_copy(const void *offset)
{
    static uint64_t input[4];
    number_source(64);
    acsim_sort(ACSIM_F32, ub_at(DST), ub_at(SRC), ub_at(SRC), tmp_of(0), 2, true);
    acsim_copy_in(ub_at(TMP + *(const uint32_t *)offset), input, 4, 8);
}

Test(checked, the_used_part_of_a_temporary_is_written)
{
    struct run_result result = run_checked(sort_beside_a_copy, 512);
    expect_clean(result);
    result = run_checked(sort_beside_a_copy, 480);
    expect_finding(result, "pipe-race", "");
}
