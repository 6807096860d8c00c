/* Queues, pools and flags on one core. A kernel that takes `bug` is run with it and without. */
#include "pipes/recorder.h"

#include <acsim/pipes.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(queues, .timeout = 30);

#define MTE2_V ACSIM_PIPE_MTE2, ACSIM_PIPE_V
#define V_MTE2 ACSIM_PIPE_V, ACSIM_PIPE_MTE2

struct scene {
    void (*body)(acsim_tpipe *pipe, bool bug);
    bool bug;
};

static void with_tpipe(const void *args)
{
    const struct scene *scene = args;
    acsim_tpipe pipe;
    acsim_tpipe_init(&pipe);
    scene->body(&pipe, scene->bug);
    acsim_tpipe_destroy(&pipe, true);
}

static struct run_result run(void (*body)(acsim_tpipe *, bool), bool bug, struct run_options options)
{
    options.observer = &recorder;
    return run_kernel(with_tpipe, &(struct scene){body, bug}, options);
}

static const struct run_options on_2201 = {.soc = "dav-2201"}, on_3510 = {.soc = "dav-3510"};

static acsim_queue new_queue(acsim_pool *pool, acsim_position position, uint32_t depth, uint32_t count, uint32_t size)
{
    acsim_queue queue = acsim_queue_at(position, depth);
    acsim_pool_init_queue(pool, &queue, count, size);
    return queue;
}

static uint32_t pass_one_tile(acsim_queue *queue)
{
    acsim_queue_push(queue, acsim_queue_alloc(queue));
    acsim_slot *slot = acsim_queue_pop(queue);
    acsim_queue_free(queue, slot);
    return slot->view.offset;
}

static acsim_queue route;
static uint32_t seen[8];

static void two_tiles(acsim_tpipe *pipe, bool bug)
{
    (void)bug;
    acsim_pool_init_queue(&pipe->pool, &route, 1, 64);
    pass_one_tile(&route);
    pass_one_tile(&route);
}

Test(queues, each_position_sets_and_waits_for_its_documented_flags)
{
    const struct {
        acsim_queue queue;
        const char *forward, *back;
    } cases[] = {
        {acsim_queue_at(ACSIM_AT_VECIN, 1), "MTE2_V:0", "V_MTE2:0"},
        {acsim_queue_at(ACSIM_AT_VECOUT, 1), "V_MTE3:0", "MTE3_V:0"},
        {{ACSIM_AT_VECIN, ACSIM_AT_VECOUT, 1}, "MTE2_MTE3:0", "MTE3_MTE2:0"},
        {acsim_queue_at(ACSIM_AT_B1, 1), "MTE2_MTE1:0", "MTE1_MTE2:0"},
        {acsim_queue_at(ACSIM_AT_A2, 1), "MTE1_M:0", "M_MTE1:3"},
        {acsim_queue_at(ACSIM_AT_C2, 1), "MTE1_M:0", "M_MTE1:3"},
        {acsim_queue_at(ACSIM_AT_CO1, 1), "M_FIX:0", "FIX_M:0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        bool cube = i >= 3;
        route = cases[i].queue;
        struct run_result result =
            run(two_tiles, false,
                (struct run_options){.soc = "dav-2201", .type = cube ? ACSIM_KERNEL_CUBE : ACSIM_KERNEL_VECTOR});
        expect_clean(result);
        char tile[96], expected[384];
        snprintf(tile, sizeof tile, "+%s -%s +%s -%s", cases[i].forward, cases[i].forward, cases[i].back,
                 cases[i].back);
        snprintf(expected, sizeof expected, "%s%s %s%s |ALL", cube ? "+M_MTE1:0 +M_MTE1:1 +M_MTE1:2 " : "", tile, tile,
                 cube ? " -M_MTE1:0 -M_MTE1:1 -M_MTE1:2" : "");
        cr_expect_str_eq(recorded(), expected);
    }
}

static void lay_out_buffers(acsim_tpipe *pipe, bool bug)
{
    (void)bug;
    acsim_queue first = new_queue(&pipe->pool, ACSIM_AT_VECCALC, 0, 1, 33);
    acsim_queue doubled = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 2, 100);
    seen[0] = acsim_queue_view(&first, 0, ACSIM_WHOLE_BUFFER).size;
    for (int i = 1; i <= 3; i++)
        seen[i] = pass_one_tile(&doubled);
    seen[4] = acsim_stack_buffer().offset;
    seen[5] = acsim_stack_buffer().offset + acsim_stack_buffer().size;
}

Test(queues, buffers_are_rounded_placed_in_order_and_handed_out_in_turn)
{
    struct run_result result = run(lay_out_buffers, false, on_2201);
    expect_clean(result);
    cr_expect_arr_eq(seen, ((uint32_t[]){64, 64, 192, 64, 320, 196480}), 6 * sizeof *seen);
    run(lay_out_buffers, false, on_3510);
    cr_expect_eq(seen[5], 253952);
}

Test(queues, a_deep_queue_is_first_in_first_out_and_works_over_and_over_outside_a_launch)
{
    uint64_t seed = 1;
    for (int call = 0; call < 400; call++) {
        acsim_tpipe pipe;
        acsim_tpipe_init(&pipe);
        acsim_queue queue = new_queue(&pipe.pool, ACSIM_AT_VECIN, 4, 4, 32 * (call + 1));
        int32_t pushed = 0, popped = 0;
        while (popped < 20) {
            if (pushed < 20 && acsim_queue_has_free(&queue) && (pushed == popped || test_random(&seed) % 2)) {
                acsim_slot *slot = acsim_queue_alloc(&queue);
                cr_assert_neq(slot->view.buffer, 0, "the buffer's bounds are no longer checked");
                *acsim_slot_tag(slot) = pushed++;
                acsim_queue_push(&queue, slot);
            } else {
                acsim_slot *slot = acsim_queue_pop(&queue);
                cr_assert_eq(*acsim_slot_tag(slot), popped++);
                acsim_queue_free(&queue, slot);
            }
        }
        acsim_tpipe_destroy(&pipe, true);
    }
}

Test(queues, outside_a_launch_two_pipes_may_be_alive)
{
    acsim_tpipe outer, inner;
    acsim_tpipe_init(&outer);
    acsim_queue queue = new_queue(&outer.pool, ACSIM_AT_VECIN, 1, 1, 64);
    pass_one_tile(&queue);
    acsim_tpipe_init(&inner);
    acsim_queue other = new_queue(&inner.pool, ACSIM_AT_VECIN, 1, 1, 64);
    pass_one_tile(&other);
    cr_expect_eq(acsim_tpipe_current(), &inner);
    acsim_tpipe_destroy(&inner, true);
    cr_expect_eq(acsim_tpipe_current(), &outer);
    acsim_tpipe_destroy(&outer, true);
    cr_expect_null(acsim_tpipe_current());
}

#define PAIR_ON(options, name, class_name, fragment)                                                                   \
    static void name##_body(acsim_tpipe *pipe, bool bug);                                                              \
    Test(queues, name)                                                                                                 \
    {                                                                                                                  \
        expect_pair(name##_body, options, class_name, fragment);                                                       \
    }                                                                                                                  \
    static void name##_body(__attribute__((unused)) acsim_tpipe *pipe, bool bug)
#define PAIR(...) PAIR_ON(on_2201, __VA_ARGS__)

static void expect_pair(void (*body)(acsim_tpipe *, bool), struct run_options options, const char *name,
                        const char *fragment)
{
    struct run_result legal = run(body, false, options), faulty = run(body, true, options);
    expect_clean(legal);
    expect_finding(faulty, name, fragment);
}

PAIR(a_skipped_free_exhausts_the_queue, "queue-misuse", "none of the queue's 2 buffers is free")
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 2, 64);
    for (int i = 0; i < 3; i++) {
        acsim_slot *slot = acsim_queue_alloc(&queue);
        if (!bug)
            acsim_queue_free(&queue, slot);
    }
}

PAIR(dequeuing_needs_a_tensor, "queue-misuse", "the queue is empty")
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 2, 64);
    pass_one_tile(&queue);
    if (bug)
        acsim_queue_pop(&queue);
}

PAIR(depth_limits_consecutive_enqueues, "queue-misuse", "its depth is 1")
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, bug ? 1 : 2, 2, 64);
    for (int i = 0; i < 2; i++)
        acsim_queue_push(&queue, acsim_queue_alloc(&queue));
    for (int i = 0; i < 2; i++)
        acsim_queue_free(&queue, acsim_queue_pop(&queue));
}

PAIR(a_tensor_is_freed_once, "queue-misuse", "already been freed")
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64);
    acsim_slot *slot = acsim_queue_alloc(&queue);
    acsim_queue_free(&queue, slot);
    acsim_queue_free(&queue, bug ? slot : acsim_queue_alloc(&queue));
}

PAIR(a_tensor_is_dequeued_before_it_is_freed, "queue-misuse", "still in the queue")
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 0, 1, 64);
    acsim_slot *slot = acsim_queue_alloc(&queue);
    acsim_queue_push(&queue, slot);
    if (!bug)
        acsim_queue_pop_slot(&queue, slot);
    acsim_queue_free(&queue, slot);
}

PAIR(a_tensor_goes_back_to_its_own_queue, "queue-misuse", "did not come from this queue")
{
    acsim_queue x = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64),
                y = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64);
    acsim_queue_free(bug ? &x : &y, acsim_queue_alloc(&y));
}

PAIR(a_queue_needs_its_buffers, "queue-misuse", "no InitBuffer")
{
    acsim_queue queue = bug ? acsim_queue_at(ACSIM_AT_VECIN, 1) : new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64);
    pass_one_tile(&queue);
}

PAIR(both_ends_name_the_same_route, "queue-misuse", "waits for MTE2_MTE3, but EnQue set MTE2_V")
{
    acsim_queue queue = {ACSIM_AT_VECIN, ACSIM_AT_VECOUT, 1};
    acsim_pool_init_queue(&pipe->pool, &queue, 1, 64);
    acsim_queue_push_via(&queue, acsim_queue_alloc(&queue), ACSIM_AT_GM, ACSIM_AT_VECIN);
    acsim_queue_free(&queue, bug ? acsim_queue_pop(&queue) : acsim_queue_pop_via(&queue, ACSIM_AT_GM, ACSIM_AT_VECIN));
}

static void leak(acsim_tpipe *pipe, bool bug)
{
    acsim_queue queue = new_queue(&pipe->pool, bug ? ACSIM_AT_VECIN : ACSIM_AT_VECCALC, 1, 1, 64);
    if (bug)
        acsim_queue_push(&queue, acsim_queue_alloc(&queue));
    else
        acsim_queue_view(&queue, 0, 64);
}

Test(queues, a_leak_is_one_warning_and_a_tbuf_is_none)
{
    expect_pair(leak, on_2201, "queue-misuse", "never dequeued");
    struct run_result result = run(leak, true, on_2201);
    cr_expect(result.errors == 0 && result.warnings == 1);
}

PAIR(a_pipe_has_64_buffers_until_it_is_reset, "queue-misuse", "needs 65 buffers")
{
    new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 64, 32);
    if (!bug)
        acsim_tpipe_reset(pipe);
    new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 32);
}

PAIR(one_pipe_is_alive_in_a_launch, "queue-misuse", "another TPipe is alive")
{
    acsim_tpipe second;
    if (!bug)
        acsim_tpipe_destroy(pipe, true);
    acsim_tpipe_init(&second);
    acsim_tpipe_destroy(&second, true);
}

PAIR(buffers_fit_the_memory, "local-overflow", "overflow UB, which holds 196608 on dav-2201, by 32")
{
    new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 2, 64 << 10);
    new_queue(&pipe->pool, ACSIM_AT_VECOUT, 1, 1, (64 << 10) + bug);
}

PAIR(a_size_near_the_top_of_its_type_does_not_wrap, "local-overflow", "4294967296 bytes")
{
    new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, bug ? UINT32_MAX : 0);
}

PAIR(the_stack_buffer_needs_room, "local-overflow", "no UB is left")
{
    new_queue(&pipe->pool, ACSIM_AT_VECCALC, 0, 1, bug ? 196480 : 196448);
    acsim_stack_buffer();
}

PAIR(a_part_of_a_tbuf_fits_it, "local-overflow", "bytes 32..65 of a buffer of 64")
{
    acsim_queue buffer = new_queue(&pipe->pool, ACSIM_AT_VECCALC, 0, 1, 40);
    acsim_queue_view(&buffer, 32, 32 + bug);
}

PAIR(an_element_stays_in_its_buffer, "local-overflow", "writes bytes 32..36 of a UB buffer of 32")
{
    uint32_t top = 0;
    acsim_local_element(acsim_local_allocate(ACSIM_UB, &top, 20), 7 + bug, 4, ACSIM_SET_VALUE);
}

PAIR(a_placed_tensor_fits_the_memory, "local-overflow", "bytes 196576..196609 of UB")
{
    acsim_local_place(ACSIM_AT_VECIN, 196576, 32 + bug);
}

PAIR(a_pool_holds_its_length_until_it_is_reset, "local-overflow", "do not fit a pool of 128")
{
    acsim_slot slots[4];
    acsim_pool pool = {slots, 4, ACSIM_UB};
    acsim_pool_split(&pipe->pool, &pool, 100, NULL);
    for (int i = 0; i < 2; i++) {
        acsim_queue queue = new_queue(&pool, ACSIM_AT_VECIN, 1, 1, 96);
        pass_one_tile(&queue);
        if (!bug)
            acsim_pool_reset(&pool);
    }
}

PAIR(a_spill_fits_its_buffer, "gm-out-of-bounds", "bytes 64..160 of a spill buffer of 128")
{
    static uint8_t spill[160];
    pipe->spill = spill;
    pipe->spill_size = bug ? 128 : 160;
    acsim_spill_begin(pipe, true, 64, 96);
}

PAIR(a_wait_needs_a_set_in_the_same_direction, "event-misuse", "flag V_MTE2 1, which nothing")
{
    acsim_flag_set(MTE2_V, 1);
    if (!bug)
        acsim_flag_set(V_MTE2, 1);
    acsim_flag_wait(V_MTE2, 1);
    acsim_flag_wait(MTE2_V, 1);
}

PAIR(two_fetched_ids_are_the_same_flag, "event-misuse", "MTE2_V 0 is set again")
{
    int32_t ids[2];
    for (int i = 0; i < 2; i++)
        acsim_flag_set(MTE2_V, ids[i] = bug ? acsim_event_fetch(MTE2_V) : acsim_event_alloc(MTE2_V));
    for (int i = 0; i < 2; i++)
        acsim_flag_wait(MTE2_V, ids[i]);
}

PAIR(a_primed_flag_is_drained, "event-misuse", "V_MTE2 7 is still set when the kernel ends")
{
    acsim_flag_set(V_MTE2, 7);
    if (!bug)
        acsim_flag_wait(V_MTE2, 7);
}

PAIR(event_ids_end_at_7, "event-misuse", "event id 8 of MTE2_V is not in 0..7")
{
    acsim_flag_set(MTE2_V, 7 + bug);
    acsim_flag_wait(MTE2_V, 7 + bug);
}

static void pick_id_0(acsim_tpipe *pipe, bool bug)
{
    acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64);
    pass_one_tile(&queue);
    int32_t id = bug ? 0 : acsim_event_fetch(V_MTE2);
    acsim_flag_set(V_MTE2, id);
    acsim_flag_wait(V_MTE2, id);
}

static void nine_buffers(acsim_tpipe *pipe, bool bug)
{
    for (int i = 0; i < 9; i++) {
        acsim_queue queue = new_queue(&pipe->pool, ACSIM_AT_VECIN, 1, 1, 64);
        pass_one_tile(&queue);
        if (!bug)
            acsim_queue_release_events(&queue);
    }
}

Test(queues, queues_share_the_event_ids_only_on_dav_2201)
{
    expect_pair(pick_id_0, on_2201, "event-misuse", "V_MTE2 0 is set again");
    expect_pair(nine_buffers, on_2201, "event-misuse", "all 8 event ids of V_MTE2 are taken");
    struct run_result picked = run(pick_id_0, true, on_3510), many = run(nine_buffers, true, on_3510);
    expect_clean(picked);
    expect_clean(many);
}

static void flags_of_both_kinds(acsim_tpipe *pipe, bool bug)
{
    (void)pipe, (void)bug;
    acsim_flag_wait(ACSIM_PIPE_M, ACSIM_PIPE_FIX, 0);
    for (int i = 0; i < 2; i++)
        acsim_flag_set(ACSIM_PIPE_V, ACSIM_PIPE_V, 0);
    acsim_mutex_lock(ACSIM_PIPE_MTE2, 3);
    acsim_mutex_unlock(ACSIM_PIPE_MTE2, 3);
}

Test(queues, a_vector_core_skips_cube_flags_and_takes_v_v_as_a_barrier)
{
    struct run_result result = run(flags_of_both_kinds, false, on_3510);
    expect_clean(result);
    cr_expect_str_eq(recorded(), "|V |V (MTE2:3 MTE2:3) |ALL");
    result = run(flags_of_both_kinds, false, on_2201);
    expect_finding(result, "unsupported", "dav-2201 has no mutexes");
}

PAIR_ON(on_3510, a_mutex_is_unlocked_by_the_pipe_that_locked_it, "event-misuse", "pipe V does not hold mutex 1")
{
    acsim_mutex_alloc();
    uint32_t id = acsim_mutex_alloc();
    acsim_mutex_lock(ACSIM_PIPE_MTE2, id);
    acsim_mutex_unlock(bug ? ACSIM_PIPE_V : ACSIM_PIPE_MTE2, id);
}

PAIR_ON(on_3510, a_mutex_is_unlocked_before_the_end, "event-misuse", "still holds mutex 5")
{
    acsim_mutex_lock(ACSIM_PIPE_V, 5);
    if (!bug)
        acsim_mutex_unlock(ACSIM_PIPE_V, 5);
}
