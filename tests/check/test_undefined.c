#include "check/scene.h"

TestSuite(undefined, .timeout = 60);

static const struct run_options plain = {0}, observed = {.pointers_observed = true};

enum { LENGTH = 100 };

SCENE(padded_sum)
{
    CLEAR(tile(0), LENGTH);
    ADD(tile(1), tile(0), tile(0));
    acsim_copy_local(tile(2), tile(1), 4, TILE);
    acsim_lanes lanes = acsim_count(scene->wrong ? LENGTH + 1 : LENGTH);
    acsim_reduce_all(ACSIM_REDUCE_SUM, ACSIM_F32, tile(3), tile(2), 8, tile(4), lanes, false);
    PUT(tile(5), 0, BLAMED(GET(tile(3), 0)));
}

Test(undefined, padding_may_be_computed_on_and_copied_but_not_summed)
{
    expect_pair(padded_sum, plain, "uninitialised", "GetValue: the element is undefined at offset 1536 of UB");
}

SCENE(uncleared_total)
{
    LOAD(tile(0), scene->in);
    ORDER(MTE2, V);
    if (!scene->wrong)
        CLEAR(tile(1), TILE);
    ADD(tile(1), tile(1), tile(0));
    acsim_vector_scalar(acsim_op_on(ACSIM_OP_MULS, ACSIM_F32), acsim_dense(tile(1)), acsim_dense(tile(1)), 0,
                        acsim_count(TILE));
    PUT(tile(5), 0, BLAMED(GET(tile(1), 7)));
}

Test(undefined, accumulating_into_an_uncleared_buffer_even_if_it_is_then_multiplied_by_zero)
{
    expect_pair(uncleared_total, plain, "uninitialised", "undefined");
}

SCENE(masked_lanes)
{
    const uint64_t even[2] = {0x5555555555555555};
    acsim_duplicate(ACSIM_F32, acsim_dense(tile(0)), 0,
                    (acsim_lanes){.form = ACSIM_LANES_BITS, .bits = even, .repeats = 2});
    acsim_cast(ACSIM_F16, ACSIM_F32, ACSIM_ROUND_RINT, acsim_dense(tile(1)), acsim_dense(tile(0)), acsim_count(TILE));
    BLAMED(acsim_local_element(tile(1), scene->wrong ? 71 : 70, 2, ACSIM_GET_VALUE));
}

Test(undefined, lanes_keep_their_state_through_masks_and_changes_of_width)
{
    expect_pair(masked_lanes, plain, "uninitialised", "offset 654 of UB");
}

SCENE(block_sums)
{
    CLEAR(tile(0), LENGTH);
    acsim_lanes lanes = {.form = ACSIM_LANES_FIRST, .count = 64, .repeats = 2};
    if (scene->variant == 0)
        acsim_reduce_blocks(ACSIM_REDUCE_SUM, ACSIM_F32, tile(1), 1, acsim_dense(tile(0)), lanes);
    else
        acsim_reduce_repeats(ACSIM_REDUCE_SUM, ACSIM_F32, tile(1), 1, acsim_dense(tile(0)), lanes, ACSIM_ONLY_VALUE);
    PUT(tile(5), 0, BLAMED(GET(tile(1), (scene->variant ? 0 : LENGTH / 8 - 1) + scene->wrong)));
}

Test(undefined, a_reduction_spoils_only_the_results_that_padding_went_into)
{
    expect_pair(block_sums, plain, "uninitialised", "offset 560");
    expect_silence(block_sums, 1, plain);
    expect_blame(play(block_sums, (struct scene){true, 1}, plain), "uninitialised", "offset 516");
}

SCENE(selected)
{
    CLEAR(tile(0), LENGTH);
    CLEAR(tile(1), scene->wrong ? LENGTH : TILE);
    CLEAR(tile(2), TILE);
    acsim_local bits = tile(2);
    acsim_select(ACSIM_F32, ACSIM_SELECT_TENSOR, acsim_dense(tile(3)), &bits, acsim_dense(tile(0)),
                 acsim_dense(tile(1)), acsim_count(TILE));
    PUT(tile(5), 0, BLAMED(GET(tile(3), TILE - 1)));
}

Test(undefined, select_removes_padding)
{
    expect_pair(selected, plain, "uninitialised", "undefined");
}

SCENE(dropped_tail)
{
    acsim_copy_in(tile(0), scene->in, 4, 12);
    if (!scene->wrong)
        acsim_copy_in_bytes(acsim_local_advance(tile(0), 32), scene->in + 8, 4, (acsim_bursts){1, 16},
                            (acsim_padding){0});
    ORDER(MTE2, V);
    ADD_SOME(tile(1), tile(0), tile(0), 12);
    PUT(tile(5), 0, BLAMED(GET(tile(1), 11)));
}

Test(undefined, a_lost_tail_is_an_error_once_it_is_consumed)
{
    expect_pair(dropped_tail, plain, "lost-tail", "GetValue");
}

SCENE(unseen_store)
{
    if (scene->variant == 1)
        *(int32_t *)acsim_local_element(tile(0), 0, 4, ACSIM_REFERENCE) = 1;
    else if (!scene->wrong)
        *(int32_t *)acsim_local_pointer(tile(0)) = 1;
    PUT(tile(5), 0, BLAMED(GET(tile(0), 0)));
}

Test(undefined, a_pointer_or_a_reference_may_have_defined_the_bytes)
{
    expect_pair(unseen_store, plain, "uninitialised", "undefined");
    expect_silence(unseen_store, 1, observed);
}

SCENE(store_padded)
{
    CLEAR(tile(0), scene->wrong ? LENGTH : TILE);
    ORDER(V, MTE3);
    if (scene->variant == 1)
        acsim_set_atomic(ACSIM_ATOMIC_ADD, ACSIM_F32);
    STORE(scene->out, tile(0));
    acsim_disable_atomic();
}

SCENE(use_workspace)
{
    LOAD(tile(0), scene->out);
    PUT(tile(5), 0, BLAMED(GET(tile(0), scene->variant)));
}

static struct outcome store_then_use(struct scene first, struct run_options options, int element)
{
    first.out = test_gm_alloc(GM_SIZE);
    check_track_undefined((uintptr_t)first.out, GM_SIZE, (struct api_call){"aclrtMalloc"});
    expect_clean(play(store_padded, first, options).result);
    return play(use_workspace, (struct scene){.variant = element, .out = first.out}, observed);
}

Test(undefined, undefined_bytes_go_through_gm_to_a_later_kernel)
{
    expect_clean(store_then_use((struct scene){0}, observed, LENGTH).result);
    expect_clean(store_then_use((struct scene){.wrong = true}, observed, LENGTH - 1).result);
    expect_blame(store_then_use((struct scene){.wrong = true}, observed, LENGTH), "uninitialised", "offset 400");
    expect_blame(store_then_use((struct scene){.variant = 1}, observed, 0), "uninitialised", "offset 0");
}

Test(undefined, a_kernel_whose_pointers_are_not_observed_may_have_written_anything)
{
    expect_clean(store_then_use((struct scene){.wrong = true}, plain, LENGTH).result);
}
