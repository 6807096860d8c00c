/* Each mistake beside the legal program that is nearest to it. */
#include "move/scene.h"

TestSuite(findings, .timeout = 60);

struct trial {
    bool bug;
    uint8_t *gm;
};

static void check_pair(void (*kernel)(const void *), const char *chip, const char *class_name, const char *words)
{
    struct run_options options = {.soc = chip, .check_gm = true};
    struct run_result wrong = run_kernel(kernel, &(struct trial){true, test_gm_alloc(8192)}, options);
    expect_finding(wrong, class_name, words);
    struct run_result right = run_kernel(kernel, &(struct trial){false, test_gm_alloc(8192)}, options);
    expect_clean(right);
}

/* The body sees `bug` and `gm`. */
#define PAIR(name, chip, class_name, words)                                                                            \
    static void name##_body(bool bug, uint8_t *gm);                                                                    \
    static void name##_kernel(const void *args)                                                                        \
    {                                                                                                                  \
        name##_body(((const struct trial *)args)->bug, ((const struct trial *)args)->gm);                              \
    }                                                                                                                  \
    Test(findings, name)                                                                                               \
    {                                                                                                                  \
        check_pair(name##_kernel, chip, class_name, words);                                                            \
    }                                                                                                                  \
    static void name##_body(bool bug, __attribute__((unused)) uint8_t *gm)

PAIR(a_stored_tail_is_lost_unless_moved_separately, NULL, "lost-tail", "the last 16 bytes are dropped")
{
    acsim_copy_out(gm, ub_at(0), 4, 12);
    acsim_copy_out_bytes(gm + 32, ub_at(32), 4, (acsim_bursts){1, bug ? 12 : 16}, false);
}

PAIR(a_loaded_tail_may_be_read_separately, NULL, "lost-tail", "9 elements are 36 bytes")
{
    acsim_copy_in(ub_at(0), gm, 4, 9);
    acsim_copy_in_bytes(ub_at(32), gm + (bug ? 36 : 32), 4, (acsim_bursts){1, 4}, (acsim_padding){0});
}

PAIR(a_tile_loop_loses_more_tails_than_are_remembered, NULL, "lost-tail", "the last 4 bytes")
{
    for (uint32_t tile = 0, count = bug ? 17 : 16; tile < 40; tile++)
        acsim_copy_in(ub_at(0), gm + tile * count * 4, 4, count);
}

PAIR(less_than_a_block_moves_nothing, NULL, "lost-tail", "3 elements")
{
    acsim_copy_local(ub_at(64), ub_at(0), 2, bug ? 3 : 0);
}

PAIR(the_ub_side_starts_on_a_block, NULL, "misaligned", "dst starts at offset 4")
{
    acsim_copy_in_bytes(ub_at(bug ? 4 : 32), gm + 1, 4, (acsim_bursts){1, 8}, (acsim_padding){1, 0, true});
}

PAIR(the_gm_side_starts_on_an_element, NULL, "misaligned", "src is not aligned to 4 bytes")
{
    acsim_copy_in(ub_at(0), gm + (bug ? 2 : 4), 4, 8);
}

PAIR(padding_counts_towards_the_end_of_ub, NULL, "local-overflow", "dst writes")
{
    acsim_copy_in_bytes(ub_at(196608 - 32), gm, 2, (acsim_bursts){1, 30}, (acsim_padding){0, bug ? 2 : 1, true});
}

PAIR(the_last_gap_is_not_touched, NULL, "gm-out-of-bounds", "of a device allocation of 8192 bytes")
{
    acsim_copy_out_blocks(gm, ub_at(0), 1, (acsim_bursts){2, 8, 0, bug ? 248 : 240});
}

PAIR(there_are_at_most_4095_bursts, NULL, "bad-argument", "blockCount is 4096, outside 0..4095")
{
    acsim_copy_in_bytes(ub_at(0), gm, 1, (acsim_bursts){bug ? 4096 : 4095, 1}, (acsim_padding){0});
}

PAIR(a_burst_is_whole_elements, NULL, "bad-argument", "blockLen is 6 bytes")
{
    acsim_copy_out_bytes(gm, ub_at(0), bug ? 4 : 2, (acsim_bursts){1, 6}, false);
}

PAIR(padding_is_at_most_a_block, NULL, "bad-argument", "rightPadding is 9, outside 0..8")
{
    acsim_copy_in_bytes(ub_at(0), gm, 4, (acsim_bursts){1, 4}, (acsim_padding){0, bug ? 9 : 8, true});
}

PAIR(wide_types_are_padded_with_zero, NULL, "bad-argument", "paddingValue must be 0")
{
    acsim_copy_in_bytes(ub_at(0), gm, 8, (acsim_bursts){1, 8}, (acsim_padding){1, 0, true, false, bug});
}

PAIR(a_source_gap_goes_back_one_burst_at_most, "dav-3510", "bad-argument", "srcStride is -49, outside -48..")
{
    acsim_copy_in_bytes(ub_at(0), gm + 64, 1, (acsim_bursts){2, 48, bug ? -49 : -48}, (acsim_padding){0});
}

PAIR(the_older_chip_has_no_compact_mode, "dav-2201", "bad-argument", "dav-2201 lacks compact padding")
{
    acsim_copy_out_bytes(gm, ub_at(0), 1, (acsim_bursts){2, 5}, bug);
}

PAIR(slices_are_whole_bursts, NULL, "bad-argument", "srcSliceInfo[0] takes 0..16")
{
    acsim_slice to = {0, 15, 0, 1, 16}, from = {0, 16, bug ? 0 : 1, 1, 20};
    acsim_copy_in_slices(ub_at(0), gm, 4, (acsim_slicing){&to}, (acsim_slicing){&from}, 1);
}

PAIR(cube_paths_are_unsupported, NULL, "unsupported", "from UB to L1")
{
    acsim_copy_local(bug ? acsim_local_at(ACSIM_L1, NULL) : ub_at(64), ub_at(0), 1, 32);
}

PAIR(atomic_mode_must_not_outlive_the_kernel, NULL, "mode-leak", "SetAtomicMax: atomic mode is still on")
{
    acsim_set_atomic(ACSIM_ATOMIC_MAX, ACSIM_F16);
    if (!bug)
        acsim_disable_atomic();
}

PAIR(loop_mode_must_not_outlive_the_kernel, "dav-3510", "mode-leak", "loop mode is still on")
{
    acsim_set_copy_loops(false, &(acsim_copy_loops){{1, 1}});
    acsim_set_copy_loops(bug, NULL);
}

PAIR(an_atomic_store_is_whole_elements_of_the_atomic_type, NULL, "misaligned", "atomic mode is on for float")
{
    acsim_set_atomic(ACSIM_ATOMIC_ADD, ACSIM_F32);
    acsim_copy_out_bytes(gm + (bug ? 2 : 4), ub_at(0), 1, (acsim_bursts){1, 8}, false);
    acsim_disable_atomic();
}

PAIR(atomic_copies_take_six_types, NULL, "bad-argument", "no such atomic operation on uint32_t")
{
    acsim_set_atomic_type(bug ? ACSIM_U32 : ACSIM_I32);
}

PAIR(a_tensor_list_has_only_so_many, NULL, "bad-argument", "index is 1, outside 0..0")
{
    memcpy(gm, (uint64_t[]){24, 1 | UINT64_C(1) << 32, 7, (uintptr_t)gm}, 32);
    acsim_tensor_list list = acsim_tensor_list_open(gm, 32, 1);
    acsim_tensor_list_get(&list, bug, false, NULL);
}

PAIR(a_trap_is_a_kernel_fault, NULL, "kernel-fault", "Trap: the kernel stopped itself")
{
    if (bug)
        acsim_trap();
}
