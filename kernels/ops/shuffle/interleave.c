#include "ops/reduce/checks.h"
#include "ops/shuffle/zip.h"

enum { DST0, DST1, SRC0, SRC1, OPERAND_COUNT };

/* Issues the instruction and gives the size of an element. Without a second source, that operand is empty. */
static uint32_t issue(struct core *core, struct operand operands[OPERAND_COUNT], acsim_dtype type, acsim_local dst0,
                      acsim_local dst1, acsim_local src0, const acsim_local *src1, int32_t count)
{
    uint64_t size = checked_size(core, type, ACSIM_INTERLEAVE_TYPES), bytes = count * size;
    check_range(core, "count", count, 0, INT32_MAX);
    if (count % 2)
        core_fail(core, FINDING_BAD_ARGUMENT, "count is %d, and must be even", count);
    operands[DST0] = local_operand("dst0", ACCESS_WRITE, dst0, src1 ? bytes : bytes / 2);
    operands[DST1] = local_operand("dst1", ACCESS_WRITE, dst1, src1 ? bytes : bytes / 2);
    operands[SRC0] = local_operand("src0", ACCESS_READ, src0, bytes);
    operands[SRC1] = local_operand("src1", ACCESS_READ, src1 ? *src1 : src0, src1 ? bytes : 0);
    issue_vector(core, FLOW_SHUFFLE, operands, OPERAND_COUNT);
    for (int dst = DST0; dst <= DST1; dst++)
        for (int other = dst + 1; other < OPERAND_COUNT; other++)
            check_apart(core, &operands[dst], &operands[other]);
    return size;
}

void acsim_interleave(acsim_dtype type, acsim_local dst0, acsim_local dst1, acsim_local src0, acsim_local src1,
                      int32_t count)
{
    struct core *core = CORE_ENTER("Interleave");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct operand operands[OPERAND_COUNT];
    size_t size = issue(core, operands, type, dst0, dst1, src0, &src1, count), pairs = count / 2;
    for (size_t half = 0; pairs && half < 2; half++)
        zip(operands[DST0 + half].data, operands[SRC0].data + half * pairs * size,
            operands[SRC1].data + half * pairs * size, pairs, size);
}

void acsim_deinterleave(acsim_dtype type, acsim_local dst0, acsim_local dst1, acsim_local src0, const acsim_local *src1,
                        int32_t count)
{
    struct core *core = CORE_ENTER("DeInterleave");
    if (core_kind() == ACSIM_CORE_CUBE)
        return;
    struct operand operands[OPERAND_COUNT];
    size_t size = issue(core, operands, type, dst0, dst1, src0, src1, count), pairs = count / 2;
    for (size_t source = 0; pairs && source < (src1 ? 2 : 1); source++)
        for (int second = 0; second < 2; second++)
            unzip(operands[DST0 + second].data + source * pairs * size, operands[SRC0 + source].data, second, pairs,
                  size);
}
