/* One vector call as data: drawn at random, run through the C API, and walked lane by lane. */
#ifndef VECTOR_CALLS_H
#define VECTOR_CALLS_H

#include "vector/numbers.h"

/* Where operands start in UB. Drawn calls keep them apart. */
enum { DST = 0, SRC0 = 32 << 10, SRC1 = 64 << 10, BITS = 96 << 10 };

enum kind { UNARY, BINARY, SCALAR, CAST, DUPLICATE, COMPARE, COMPARE_SCALAR, SELECT, SELECT_SCALAR };

struct call {
    enum kind kind;
    acsim_op op;
    int mode; /* the rounding, relation or select mode */
    struct modes modes;
    acsim_strided dst, src0, src1;
    uint64_t scalar;

    acsim_lanes_form form;
    bool counter_mode;
    int32_t repeats;
    int64_t count;    /* elements, or a continuous mask */
    uint64_t mask[2]; /* the bit mask, or the core's */
};

/* `count` elements at the usual places. */
struct call counted_call(enum kind kind, acsim_op op, int64_t count);
/* Draws modes, a form, a mask, repeats and strides. */
struct call random_call(uint64_t *seed, enum kind kind, acsim_op op);

/* Inside a kernel. */
acsim_lanes set_modes(const struct call *call);
void run_call(const void *call);

uint32_t lanes_per_repeat(const struct call *call);
/* Lanes are numbered on through the repeats. */
uint32_t lane_limit(const struct call *call);
bool is_selected(const struct call *call, uint32_t lane);
/* The lane's first bit in UB. */
uint64_t position_of(const struct call *call, acsim_strided operand, acsim_dtype type, uint32_t lane);

uint64_t lane_in(const uint8_t *memory, const struct call *call, acsim_strided operand, acsim_dtype type,
                 uint32_t lane);

/* Fills `ub` and `expected` with noise, and the call's lanes with random elements. */
void fill_operands(uint64_t *seed, const struct call *call);

#endif
