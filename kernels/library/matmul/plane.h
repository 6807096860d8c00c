/* A matrix as it lies in memory, and the parts of it that an operation touches. */
#ifndef LIBRARY_MATMUL_PLANE_H
#define LIBRARY_MATMUL_PLANE_H

#include "core/core.h"
#include "library/matmul/rules.h"

#include <acsim/matmul.h>

struct plane {
    uint8_t *data;     /* not to be touched before plane_operand has been issued */
    acsim_local local; /* its memory is ACSIM_GM for GM */
    bool is_copy;      /* of a tensor in UB, and so never issued; `local.size` bytes */
    acsim_dtype type;
    int32_t strip; /* NZ: the columns of a strip, whose rows are adjacent. 0 for ND */
    int64_t pitch; /* NZ: the rows of a strip. ND: elements from row to row */
    bool padded;   /* rows are written with zeros up to 32 bytes */
};

struct area {
    int64_t row, column;
    int64_t rows, columns;
};

struct plane plane_at(struct core *core, acsim_place place, acsim_dtype type);
struct plane plane_advanced(struct plane plane, int64_t elements);
/* Elements from the plane's start. */
int64_t plane_offset(const struct plane *plane, int64_t row, int64_t column);

/* The columns that writing `columns` fills. */
int64_t plane_written_columns(const struct plane *plane, int64_t columns);

/* In NZ that is whole strips. */
struct operand plane_operand(const struct plane *plane, struct area area, const char *role, unsigned access);

/* Copies the area into rows that are `pitch` elements apart. */
void plane_gather(void *rows, int64_t pitch, const struct plane *plane, struct area area);

/* Writes plane_written_columns elements, combining them with GM if `atomic` is set. */
void plane_write_row(const struct plane *plane, int64_t row, int64_t column, const uint8_t *values, int64_t count,
                     const struct move_state *atomic);

static inline uint8_t *plane_element(const struct plane *plane, int64_t row, int64_t column)
{
    return plane->data + plane_offset(plane, row, column) * acsim_dtype_bits(plane->type) / 8;
}

static inline struct area area_transposed_if(bool transposed, struct area area)
{
    return transposed ? (struct area){area.column, area.row, area.columns, area.rows} : area;
}

#endif
