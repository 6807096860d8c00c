/* Batches: where each matrix of one lies, and which go together. */
#include "library/matmul/matmul.h"
#include "ops/move/move.h"

#include <inttypes.h>

/* One of A, B and C. */
struct stack {
    struct plane first;
    acsim_batch_layout layout;
    acsim_batch_axes axes;
    int64_t count;
    int64_t stride; /* elements from a matrix to its neighbour */
    int64_t rows;
};

static bool interleaves_rows(acsim_batch_layout layout)
{
    return layout == ACSIM_BSNGD || layout == ACSIM_SBNGD;
}

/* Interleaved rows of `width` elements hold one row of every matrix that shares an S. */
static struct stack stack_of(struct core *core, char name, struct stack stack, int64_t width, int64_t row_length)
{
    acsim_batch_axes axes = stack.axes;
    if (stack.layout != ACSIM_BMNK && (axes.b < 1 || axes.n < 1 || axes.g < 1 || axes.d < 1))
        core_fail(core, FINDING_BAD_ARGUMENT, "invalid tiling: %cLayoutInfo is %d, %d, %d, %d, %d; see Set%cLayout",
                  name, axes.b, axes.s, axes.n, axes.g, axes.d, name);
    if (!interleaves_rows(stack.layout))
        return stack;
    if (stack.first.strip)
        core_fail(core, FINDING_BAD_ARGUMENT, "%c is NZ, which BSNGD and SBNGD do not allow", name);
    stack.first.pitch = row_length * axes.n * axes.g * (stack.layout == ACSIM_SBNGD ? axes.b : 1);
    stack.stride = width;
    return stack;
}

static struct plane matrix_at(const struct stack *stack, int64_t index)
{
    if (stack->layout != ACSIM_BSNGD)
        return plane_advanced(stack->first, index * stack->stride);
    int64_t per_row = (int64_t)stack->axes.n * stack->axes.g;
    return plane_advanced(stack->first,
                          index / per_row * stack->rows * stack->first.pitch + index % per_row * stack->stride);
}

static struct stack input_stack(const struct job *job, acsim_matmul_input_id id, const acsim_matmul_batch *batch)
{
    const acsim_matmul *mm = job->mm;
    const acsim_cube_tiling *t = &mm->tiling;
    bool is_a = id == ACSIM_INPUT_A;
    struct area area = {.rows = is_a ? mm->single.m : mm->single.k, .columns = is_a ? mm->single.k : mm->single.n};
    area = area_transposed_if(mm->inputs[id].transposed, area);
    struct stack stack = {
        .first = is_a ? job->a : job->b,
        .layout = is_a ? mm->kind->types.a.layout : mm->kind->types.b.layout,
        .axes = is_a ? (acsim_batch_axes){t->ALayoutInfoB, t->ALayoutInfoS, t->ALayoutInfoN, t->ALayoutInfoG,
                                          t->ALayoutInfoD}
                     : (acsim_batch_axes){t->BLayoutInfoB, t->BLayoutInfoS, t->BLayoutInfoN, t->BLayoutInfoG,
                                          t->BLayoutInfoD},
        .count = is_a ? batch->a : batch->b,
        .stride = area.rows * area.columns,
        .rows = area.rows,
    };
    int64_t padded_width = padded_to(area.columns, c0_of(stack.first.type));
    if (stack.first.strip || stack.first.is_copy)
        stack.stride = (stack.first.strip ? stack.first.pitch : padded_to(area.rows, SIDE_UNIT)) * padded_width;
    stack = stack_of(job->core, 'A' + id, stack, stack.first.is_copy ? padded_width : area.columns, stack.axes.d);

    uint32_t given = is_a ? batch->a_stride : batch->b_stride;
    if (given && !stack.first.strip)
        stack.stride = given;
    return stack;
}

static struct stack output_stack(struct core *core, const acsim_matmul *mm, struct plane plane, bool sequential)
{
    const acsim_cube_tiling *t = &mm->tiling;
    const acsim_matrix_type *type = &mm->kind->types.c;
    int64_t unit = plane.strip ? plane.strip : type->format == ACSIM_FORMAT_ND_ALIGN ? c0_of(type->dtype) : 1;
    int64_t width = padded_to(t->singleCoreN, unit);
    if (sequential && interleaves_rows(type->layout))
        core_fail(core, FINDING_BAD_ARGUMENT, "enSequentialWrite is set, which BSNGD and SBNGD do not allow");
    if (sequential && !plane.strip)
        plane.pitch = padded_to(mm->single.n, unit);
    struct stack stack = {
        .first = plane,
        .layout = type->layout,
        .axes = {t->CLayoutInfoB, t->CLayoutInfoS1, t->CLayoutInfoN, t->CLayoutInfoG, t->CLayoutInfoS2},
        .stride = t->singleCoreM * width,
        .rows = t->CLayoutInfoS1,
    };
    return stack_of(core, 'C', stack, width, padded_to(t->CLayoutInfoS2, unit));
}

/* Which of its matrices an input gives to product `index`. An axis of length 1 is broadcast, and G in equal runs. */
static int64_t broadcast_index(const struct stack *own, const struct stack *other, int64_t index)
{
    if (own->count >= other->count)
        return index;
    if (own->layout == ACSIM_BMNK)
        return index / (other->count / own->count);
    int64_t g_count = other->axes.g, n_count = other->axes.n;
    int64_t g = index % g_count * own->axes.g / g_count, n = index / g_count % n_count % own->axes.n;
    int64_t b = index / g_count / n_count % own->axes.b;
    return ((b * own->axes.n + n) * own->axes.g + g) % own->count;
}

/* How many neighbouring products add up to one C: those along G, where C has no such axis. */
static int64_t products_per_result(const acsim_matmul *mm)
{
    const acsim_cube_tiling *tiling = &mm->tiling;
    bool reduces = mm->kind->types.a.layout != ACSIM_BMNK && tiling->CLayoutInfoG == 1;
    return reduces ? most_of(1, most_of(tiling->ALayoutInfoG, tiling->BLayoutInfoG)) : 1;
}

static void check_batch(struct core *core, const acsim_matmul *mm, uint32_t a, uint32_t b)
{
    const acsim_matmul_types *types = &mm->kind->types;
    require_tiled(core, mm);
    if (types->a.layout == ACSIM_UNBATCHED || types->b.layout == ACSIM_UNBATCHED || types->c.layout == ACSIM_UNBATCHED)
        core_fail(core, FINDING_BAD_ARGUMENT, "a batch needs a LayoutMode in the MatmulType of A, B and C");
    if (mm->kind->client && (mm->kind->shared || mm->kind->dual_master))
        core_fail(core, FINDING_BAD_ARGUMENT, "with IBShare on A and B, or enableMixDualMaster, only IterateAll works");
    require_range(core, "batchA", a, 1, INT32_MAX);
    require_range(core, "batchB", b, 1, INT32_MAX);
    if (a % b && b % a)
        core_fail(core, FINDING_BAD_ARGUMENT, "batchA is %u and batchB is %u, and one must divide the other", a, b);
}

static void check_room(struct core *core, const acsim_matmul *mm, const acsim_matmul_batch *batch)
{
    acsim_dtype type = mm->kind->types.a.dtype;
    double sides =
        (double)batch->a * padded_to(mm->single.m, SIDE_UNIT) + (double)batch->b * padded_to(mm->single.n, SIDE_UNIT);
    double size = sides * size_in_bytes(padded_to(mm->single.k, c0_of(type)), type);
    if (!mm->kind->batches_exceed_l1 && size > core->chip->memory_size[ACSIM_L1])
        core_fail(core, FINDING_LOCAL_OVERFLOW, "the batch takes %.0f bytes of L1, which has %u; see BatchMode", size,
                  core->chip->memory_size[ACSIM_L1]);
}

static void compute_batches(struct core *core, acsim_matmul *mm, uint32_t rounds, const acsim_matmul_batch *batch,
                            const acsim_matmul_output *output)
{
    const struct job whole = job_start(core, mm);
    check_room(core, mm, batch);
    struct target target = target_of(core, mm, output);
    struct stack a = input_stack(&whole, ACSIM_INPUT_A, batch), b = input_stack(&whole, ACSIM_INPUT_B, batch);
    struct stack c = output_stack(core, mm, target.plane, output->sequential);
    int64_t products = most_of(a.count, b.count), group = products_per_result(mm);
    if (group > 1 && target.plane.local.memory != ACSIM_GM)
        core_fail(core, FINDING_UNSUPPORTED, "acsim reduces over G only into GM");
    target.packed = false;
    target.atomic = group > 1 ? ACSIM_ATOMIC_ADD : target.atomic;

    for (int64_t round = 0; round < rounds; round++)
        for (int64_t i = 0; i < products; i++) {
            int64_t result = round * (products / group) + i / group;
            struct job job = whole;
            job.a = matrix_at(&a, round * a.count + broadcast_index(&a, &b, i));
            job.b = matrix_at(&b, round * b.count + broadcast_index(&b, &a, i));
            job.has_bias &= i % group == 0;
            if (job.has_bias && !mm->kind->one_bias)
                job.bias = plane_advanced(job.bias, result * mm->single.n);
            target.plane = matrix_at(&c, result);
            compute_share(&job, &target, batch->accumulate);
        }
}

void acsim_matmul_iterate_batch(acsim_matmul *mm, const acsim_matmul_batch *batch, const acsim_matmul_output *output)
{
    struct core *core = CORE_ENTER("IterateBatch");
    check_batch(core, mm, batch->a, batch->b);
    request_begin(core, mm);
    if (computes_here(mm))
        compute_batches(core, mm, 1, batch, output);
    request_end(core, mm, output);
}

void acsim_matmul_iterate_batches(acsim_matmul *mm, uint32_t rounds, const acsim_matmul_batch *batch,
                                  acsim_matmul_output output)
{
    struct core *core = CORE_ENTER("IterateNBatch");
    check_batch(core, mm, batch->a, batch->b);
    if (!mm->workspace)
        core_fail(core, FINDING_BAD_ARGUMENT, "the results go to the workspace: call SetWorkspace first");
    output.to = (acsim_place){.gm = mm->workspace};
    request_begin(core, mm);
    if (computes_here(mm))
        compute_batches(core, mm, rounds, batch, &output);
    request_end(core, mm, &output);
    mm->buffered = !output.wait && !output.wait_later;
    mm->next_block = rounds;
    mm->fetched = 0;
}

void *acsim_matmul_get_batch(acsim_matmul *mm, uint32_t batches_a, uint32_t batches_b, const acsim_local *copy)
{
    struct core *core = CORE_ENTER("GetBatchTensorC");
    check_batch(core, mm, batches_a, batches_b);
    await_buffered(core, mm, mm->next_block);
    int64_t round = (int64_t)mm->fetched++, products = most_of(batches_a, batches_b);
    struct plane workspace = target_of(core, mm, &(acsim_matmul_output){.to.gm = mm->workspace}).plane;
    if (copy) {
        struct plane tensor = target_of(core, mm, &(acsim_matmul_output){.to.local = *copy}).plane;
        struct stack from = output_stack(core, mm, workspace, false), to = output_stack(core, mm, tensor, false);
        for (int64_t i = 0, results = products / products_per_result(mm); i < results; i++) {
            struct plane source = matrix_at(&from, round * results + i), destination = matrix_at(&to, i);
            copy_to_ub(core, &destination, &source, mm->single.m, mm->single.n);
        }
        chain_pipes(core, ACSIM_PIPE_MTE2, ACSIM_PIPE_V);
    }
    return plane_advanced(workspace, round * products * mm->tiling.singleCoreM * mm->tiling.singleCoreN).data;
}
