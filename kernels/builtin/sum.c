#include "builtin/tiles.h"

#include <string.h>

/* A row longer than a tile is summed in pieces. Each holds a power of two of elements, so it is a branch of the
 * row's one tree. A branch has up to FAN_OUT pieces, whose sums wait in the slot of its depth. */
enum { FAN_OUT = 64 };
enum { SOURCE, RESULT, TMP, BRANCHES };

struct job {
    acsim_dtype type;
    uint32_t size;
    acsim_local x, y, tmp;
};

static void sum_tile(const struct job *job, acsim_local tile, uint64_t rows, uint64_t length)
{
    acsim_sum(job->type, job->y, tile, &job->tmp, rows, round_up(length * job->size, BLOCK_SIZE) / job->size, length);
}

/* Leaves the sum of `bytes` bytes from `src` at the start of job->y. */
static void sum_branch(const struct job *job, uint64_t src, uint64_t bytes, uint32_t depth)
{
    if (bytes <= TILE_SIZE) {
        tile_load(job->x, src, job->size, one_burst(bytes));
        sum_tile(job, job->x, 1, bytes / job->size);
        return;
    }
    uint64_t piece = TILE_SIZE, count = 0;
    while (piece * FAN_OUT < bytes)
        piece *= FAN_OUT;
    acsim_local sums = tile_slot(BRANCHES + depth);
    for (uint64_t at = 0; at < bytes; at += piece) {
        sum_branch(job, src + at, smaller(piece, bytes - at), depth + 1);
        const void *sum = acsim_local_element(job->y, 0, job->size, ACSIM_GET_VALUE);
        memcpy(acsim_local_element(sums, count++, job->size, ACSIM_SET_VALUE), sum, job->size);
    }
    sum_tile(job, sums, 1, count);
}

static uint32_t check_arguments(const acsim_sum_args *args)
{
    struct core *core = CORE_ENTER("sum");
    uint32_t size = checked_size(core, args->type, ACSIM_FLOAT_TYPES);
    check_range(core, "length", (int64_t)args->length, 1, INT64_MAX);
    check_range(core, "stride", (int64_t)args->stride, (int64_t)args->length, INT64_MAX);
    uint64_t count = args->rows ? smaller(product_or_max(args->rows - 1, args->stride), INT64_MAX) + args->length : 0;
    struct gm_span src = checked_span(core, "src", args->src, count, size);
    check_spans_apart(core, checked_span(core, "dst", args->dst, args->rows, size), src);
    return size;
}

static void run(const void *untrusted)
{
    acsim_sum_args args = *(const acsim_sum_args *)untrusted;
    args.stride = args.stride ? args.stride : args.length;
    uint32_t size = check_arguments(&args);
    struct job job = {args.type, size, tile_slot(SOURCE), tile_slot(RESULT), tile_slot(TMP)};

    struct share share = share_of(args.rows);
    uint64_t bytes = args.length * size, gap = (args.stride - args.length) * size;
    for (uint64_t row = share.first, rows; row < share.end; row += rows) {
        uint64_t src = args.src + row * args.stride * size;
        rows = gap > INT32_MAX ? 1 : larger(1, smaller(share.end - row, TILE_SIZE / round_up(bytes, BLOCK_SIZE)));
        if (rows == 1) {
            sum_branch(&job, src, bytes, 0);
        } else {
            tile_load(job.x, src, size, (acsim_bursts){(int64_t)rows, (int64_t)bytes, (int64_t)gap});
            sum_tile(&job, job.x, rows, args.length);
        }
        tile_store(args.dst + row * size, job.y, size, rows);
    }
}

static uint32_t blocks(const void *untrusted, uint32_t limit)
{
    const acsim_sum_args *args = untrusted;
    return blocks_for(product_or_max(args->rows, args->length), smaller(args->rows, limit));
}

const struct builtin_kernel builtin_sum = {"sum", run, sizeof(acsim_sum_args), blocks};
