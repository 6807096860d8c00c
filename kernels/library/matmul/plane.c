#include "library/matmul/plane.h"

#include "ops/move/move.h"

#include <string.h>

struct plane plane_at(struct core *core, acsim_place place, acsim_dtype type)
{
    if (place.local.memory >= ACSIM_MEMORY_COUNT)
        core_fail(core, FINDING_BAD_ARGUMENT, "a tensor is in no memory");
    uint8_t *data = place.local.memory == ACSIM_GM ? place.gm : core->memory[place.local.memory] + place.local.offset;
    return (struct plane){.data = data, .local = place.local, .type = type};
}

struct plane plane_advanced(struct plane plane, int64_t elements)
{
    int64_t bytes = elements * acsim_dtype_bits(plane.type) / 8;
    plane.data = (uint8_t *)((uintptr_t)plane.data + bytes);
    /* An offset that would wrap stays out of bounds. */
    if (plane.local.memory != ACSIM_GM)
        plane.local = acsim_local_advance(plane.local, least_of(bytes, INT32_MAX - (int64_t)plane.local.offset));
    return plane;
}

int64_t plane_offset(const struct plane *plane, int64_t row, int64_t column)
{
    if (!plane->strip)
        return row * plane->pitch + column;
    return (column / plane->strip * plane->pitch + row) * plane->strip + column % plane->strip;
}

int64_t plane_written_columns(const struct plane *plane, int64_t columns)
{
    return padded_to(columns, plane->strip ? plane->strip : plane->padded ? c0_of(plane->type) : 1);
}

struct operand plane_operand(const struct plane *plane, struct area area, const char *role, unsigned access)
{
    int64_t lead = plane->strip ? area.column % plane->strip : 0;
    struct plane start = plane_advanced(*plane, plane_offset(plane, area.row, area.column - lead));
    int64_t run = plane_written_columns(plane, area.columns), runs = area.rows, stride = plane->pitch;
    if (plane->strip) {
        run = area.rows * plane->strip;
        runs = count_of(lead + area.columns, plane->strip);
        stride = plane->pitch * plane->strip;
    }
    if (run == stride) {
        run *= runs;
        runs = 1;
    }
    struct operand operand = {.role = role, .access = access, .local = start.local, .data = start.data};
    operand.alignment = plane->local.memory == ACSIM_GM || area.row || area.column ? 0 : BLOCK_SIZE;
    operand.footprint.run_size = size_in_bytes(run, plane->type);
    return with_runs(operand, runs, size_in_bytes(stride, plane->type));
}

/* How many of `count` columns from `column` are adjacent in memory. */
static int64_t adjacent_columns(const struct plane *plane, int64_t column, int64_t count)
{
    return plane->strip ? least_of(count, plane->strip - column % plane->strip) : count;
}

void plane_gather(void *rows, int64_t pitch, const struct plane *plane, struct area area)
{
    int64_t to_stride = size_in_bytes(pitch, plane->type);
    int64_t from_stride = size_in_bytes(plane->strip ? plane->strip : plane->pitch, plane->type);
    for (int64_t done = 0, count; done < area.columns; done += count) {
        count = adjacent_columns(plane, area.column + done, area.columns - done);
        uint8_t *to = (uint8_t *)rows + size_in_bytes(done, plane->type);
        const uint8_t *from = plane_element(plane, area.row, area.column + done);
        int64_t size = size_in_bytes(count, plane->type);
        for (int64_t row = 0; row < area.rows; row++)
            memcpy(to + row * to_stride, from + row * from_stride, size);
    }
}

void plane_write_row(const struct plane *plane, int64_t row, int64_t column, const uint8_t *values, int64_t count,
                     const struct move_state *atomic)
{
    count = plane_written_columns(plane, count);
    for (int64_t done = 0, part; done < count; done += part) {
        part = adjacent_columns(plane, column + done, count - done);
        uint8_t *to = plane_element(plane, row, column + done);
        const uint8_t *from = values + size_in_bytes(done, plane->type);
        if (atomic)
            atomic_combine(atomic, to, from, size_in_bytes(part, plane->type));
        else
            memcpy(to, from, size_in_bytes(part, plane->type));
    }
}
