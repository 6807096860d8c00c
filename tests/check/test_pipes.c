#include "check/scene.h"

TestSuite(pipes, .timeout = 60);

static const struct run_options plain = {0}, manual = {.manual_sync = true};

SCENE(compute_after_load)
{
    LOAD(tile(0), scene->in);
    if (!scene->wrong)
        ORDER(MTE2, V);
    BLAMED(ADD(tile(1), tile(0), tile(0)));
}

Test(pipes, computing_straight_after_a_copy_in)
{
    expect_pair(compute_after_load, plain, "pipe-race", "read-after-write race on UB, src0+0..512, core 0");
}

SCENE(reload)
{
    LOAD(tile(0), scene->in);
    ORDER(MTE2, MTE3);
    STORE(scene->out, tile(0));
    if (scene->variant == 1) {
        ORDER(MTE3, V);
        ORDER(V, MTE2);
    }
    BLAMED(LOAD(tile(!scene->wrong && scene->variant == 0), scene->in));
}

Test(pipes, reloading_a_buffer_that_is_being_stored_but_not_the_other_half_or_after_a_third_pipe)
{
    expect_pair(reload, plain, "pipe-race", "write-after-read");
    expect_silence(reload, 1, plain);
}

SCENE(early_set)
{
    acsim_local alias = acsim_local_advance(tile(0), TILE_SIZE / 2);
    CLEAR(tile(0), TILE);
    if (scene->wrong)
        SET(V, MTE2, 0);
    ADD_SOME(tile(1), alias, alias, TILE / 2);
    if (!scene->wrong)
        SET(V, MTE2, 0);
    WAIT(V, MTE2, 0);
    BLAMED(LOAD(tile(0), scene->in));
}

Test(pipes, a_flag_set_before_the_last_use_of_an_aliased_buffer)
{
    expect_pair(early_set, plain, "pipe-race", "write-after-read race on UB, dst+256..512");
}

SCENE(wait_in_loop)
{
    LOAD(tile(0), scene->in);
    for (int round = 0; round < !scene->wrong; round++)
        ORDER(MTE2, MTE3);
    BLAMED(STORE(scene->out, tile(0)));
}

Test(pipes, the_only_wait_in_a_loop_that_runs_zero_times)
{
    expect_pair(wait_in_loop, plain, "pipe-race", "read-after-write");
}

SCENE(interleaved)
{
    acsim_copy_in_blocks(tile(0), scene->in, 4, (acsim_bursts){8, 1, 0, 1});
    acsim_strided others = {acsim_local_advance(tile(0), scene->wrong ? 64 : 32), 2, 16};
    acsim_lanes lanes = {.form = ACSIM_LANES_FIRST, .count = 64, .repeats = 1};
    BLAMED(acsim_duplicate(ACSIM_F32, others, 0, lanes));
}

Test(pipes, interleaved_strides_meet_only_where_their_bytes_do)
{
    expect_pair(interleaved, plain, "pipe-race", "write-after-write race on UB, dst+0..32");
}

SCENE(vector_chain)
{
    CLEAR(tile(0), TILE);
    if (!scene->wrong && scene->variant == 0)
        BARRIER(V);
    BLAMED(ADD(tile(1), tile(0), tile(0)));
}

Test(pipes, dependent_vector_calls_need_a_barrier_only_on_dav_2201_without_automatic_sync)
{
    expect_pair(vector_chain, manual, "pipe-race", "read-after-write");
    expect_silence(vector_chain, 1, plain);
    expect_silence(vector_chain, 1, (struct run_options){.soc = "dav-3510", .manual_sync = true});
}

SCENE(scalar_after_load)
{
    LOAD(tile(0), scene->in);
    if (scene->variant == 1)
        acsim_pointer_call("a pointer");
    if (scene->variant == 2)
        ORDER(MTE2, S);
    int32_t value = BLAMED(GET(tile(0), 3));
    PUT(tile(0), 3, value + GET(tile(0), 4));
    if (scene->variant == 2)
        ORDER(S, V);
    ADD(tile(1), tile(0), tile(0)); /* The wait of the scalar unit holds this back too. */
}

Test(pipes, the_compiler_orders_tensor_accessors_but_not_pointers)
{
    expect_silence(scalar_after_load, 0, plain);
    expect_silence(scalar_after_load, 2, manual);
    expect_blame(play(scalar_after_load, (struct scene){.variant = 1}, plain), "pipe-race", "the element+0..4");
    expect_blame(play(scalar_after_load, (struct scene){0}, manual), "pipe-race", "read-after-write");
}

SCENE(overlapping_stores)
{
    CLEAR(tile(0), TILE);
    ORDER(V, MTE3);
    STORE(scene->out, tile(0));
    if (scene->variant == 1)
        BARRIER(MTE3);
    BLAMED(STORE(scene->out + TILE - (scene->wrong || scene->variant), tile(0)));
}

Test(pipes, two_stores_that_overlap_by_one_element)
{
    expect_pair(overlapping_stores, plain, "pipe-race", "write-after-write race on GM, dst+0..4");
    expect_silence(overlapping_stores, 1, plain);
}

SCENE(long_run_then_load)
{
    enum { ROUNDS = 2000, PIECE = 8 };
    CLEAR(tile(0), TILE);
    ORDER(V, MTE3);
    for (int i = 0; i < ROUNDS; i++) {
        acsim_copy_out(scene->out + i * PIECE, tile(0), 4, PIECE);
        if (i == 700)
            SET(MTE3, MTE2, 0);
    }
    WAIT(MTE3, MTE2, 0);
    BLAMED(acsim_copy_in(tile(1), scene->out + (700 + scene->wrong) * PIECE, 4, PIECE));
}

Test(pipes, a_long_run_of_stores_is_still_told_apart_at_a_flag)
{
    expect_pair(long_run_then_load, plain, "pipe-race", "race on GM");
}

SCENE(mutexes)
{
    acsim_mutex_lock(ACSIM_PIPE_MTE2, 0);
    LOAD(tile(0), scene->in);
    acsim_mutex_unlock(ACSIM_PIPE_MTE2, 0);
    if (!scene->wrong) {
        acsim_mutex_lock(ACSIM_PIPE_V, 0);
        ADD(tile(1), tile(0), tile(0));
        acsim_mutex_unlock(ACSIM_PIPE_V, 0);
    }
    acsim_mutex_lock(ACSIM_PIPE_MTE2, 0);
    BLAMED(LOAD(tile(0), scene->in));
    acsim_mutex_unlock(ACSIM_PIPE_MTE2, 0);
    if (scene->variant == 0)
        PUT(tile(2), 0, GET(tile(0), 0));
}

Test(pipes, a_mutex_orders_different_pipes_but_not_one_after_itself)
{
    expect_pair(mutexes, (struct run_options){.soc = "dav-3510"}, "pipe-race", "write-after-write");
}

Test(pipes, loads_that_land_on_each_other_are_only_a_warning_if_nothing_reads_them)
{
    struct run_result result = play(mutexes, (struct scene){true, 1}, (struct run_options){.soc = "dav-3510"}).result;
    expect_finding(result, "pipe-race", "write-after-write");
    cr_expect(result.errors == 0);
}

SCENE(load_twice)
{
    for (int i = 0; i < 2; i++) {
        struct operand block[] = {local_operand("dst", ACCESS_WRITE, (acsim_local){0, 512, 0, ACSIM_L0A}, 512)};
        CORE_ISSUE(CORE_ENTER("LoadData"), ACSIM_PIPE_MTE1, FLOW_MIXED, block);
    }
}

Test(pipes, loading_a_block_of_l0_twice_is_only_a_warning)
{
    struct run_result result =
        play(load_twice, (struct scene){0}, (struct run_options){.type = ACSIM_KERNEL_CUBE}).result;
    expect_finding(result, "pipe-race", "write-after-write race on L0A");
    cr_expect(result.errors == 0);
}

SCENE(queued)
{
    acsim_tpipe pipe;
    acsim_tpipe_init(&pipe);
    acsim_queue in = acsim_queue_at(ACSIM_AT_VECIN, 1), out = acsim_queue_at(ACSIM_AT_VECOUT, 1);
    acsim_pool_init_queue(&pipe.pool, &in, 2, TILE_SIZE);
    acsim_pool_init_queue(&pipe.pool, &out, 2, TILE_SIZE);
    for (int i = 0; i < 8; i++) {
        acsim_slot *x = acsim_queue_alloc(&in);
        LOAD(x->view, scene->in + i * TILE);
        acsim_queue_push(&in, x);
        x = acsim_queue_pop(&in);
        acsim_slot *y = acsim_queue_alloc(&out);
        if (scene->wrong)
            acsim_queue_free(&in, x);
        BLAMED(ADD(y->view, x->view, x->view));
        if (!scene->wrong)
            acsim_queue_free(&in, x);
        acsim_queue_push(&out, y);
        y = acsim_queue_pop(&out);
        STORE(scene->out + i * TILE, y->view);
        acsim_queue_free(&out, y);
    }
    acsim_tpipe_destroy(&pipe, true);
}

Test(pipes, a_queue_buffer_used_after_it_was_freed)
{
    expect_pair(queued, plain, "queue-misuse", "src0 is a tensor that has been given back");
    expect_silence(queued, 0, (struct run_options){.soc = "dav-3510", .manual_sync = true});
}
