/* Runs one element-wise instruction: checks its operands, issues it, and feeds its loop. */
#ifndef OPS_VECTOR_DRIVER_H
#define OPS_VECTOR_DRIVER_H

#include "ops/vector/lanes.h"
#include "ops/vector/loops.h"

#define AS_TYPE_SETS(id, on_2201, added_on_3510) id##_ON_2201 = (on_2201), id##_ON_3510 = (on_2201) | (added_on_3510),
enum { ACSIM_OTHER_OPS(AS_TYPE_SETS) };
#undef AS_TYPE_SETS

/* The largest strides that the hardware's fields hold. */
enum { MAX_STRIDE = UINT8_MAX, MAX_WIDE_STRIDE = UINT16_MAX };

struct instruction {
    struct core *core;
    enum flow flow;
    struct lanes lanes;
    struct loop_args args;
    int32_t max_block_stride;
    bool may_accumulate;         /* a later repeat may read, through src1, what an earlier one wrote */
    size_t selector_stride;      /* bytes of args.selector for each repeat */
    struct operand *dst, *a, *b; /* NULL for a scalar, or none */
    uint32_t operand_count;
    struct operand operands[OPERATION_MAX_OPERANDS];
    uint64_t scalar[LOOP_STEP_SIZE / 8];
};

static inline bool on_2201(const struct core *core)
{
    return core->chip->arch == ACSIM_DAV_2201;
}

/* Stops the core unless the chip has the instruction for this type. */
void require_type(struct core *core, acsim_dtype type, unsigned types_on_2201, unsigned types_on_3510);

/* Resolves the lanes, and takes the core's modes. Both sources start out as the scalar. */
void instruction_begin(struct instruction *instruction, struct core *core, acsim_dtype to, acsim_dtype from,
                       acsim_lanes lanes);

struct operand *instruction_add(struct instruction *instruction, struct operand operand);
struct operand *instruction_add_lanes(struct instruction *instruction, const char *role, unsigned access,
                                      const acsim_strided *where, uint32_t bits);

static inline struct operand *instruction_add_dst(struct instruction *instruction, const char *role, unsigned access,
                                                  acsim_strided where)
{
    return instruction_add_lanes(instruction, role, access, &where, instruction->args.dst_bits);
}

static inline struct operand *instruction_add_source(struct instruction *instruction, const char *role,
                                                     acsim_strided where)
{
    return instruction_add_lanes(instruction, role, ACCESS_READ, &where, instruction->args.source_bits);
}

void instruction_set_scalar(struct instruction *instruction, uint64_t bits);
/* Notes that dav-2201 uses the first `size` bytes of UB's reserved area. */
void instruction_add_scratch(struct instruction *instruction, uint64_t size);

void instruction_issue(struct instruction *instruction);

/* After instruction_issue: points the loop's sources at one repeat, or at the start. */
void instruction_load(struct instruction *instruction, uint32_t repeat, uint8_t spare[2][REPEAT_SIZE]);

/* After instruction_issue: writes dst. */
void instruction_run(struct instruction *instruction, vector_loop *loop);

#endif
