/* A list of tensors as the host packs it for ListTensorDesc, in 64-bit words: the byte offset of the data pointers;
 * for each tensor its number of dimensions (with a count or an index in the upper half) and its shape; the pointers. */
#include "ops/move/move.h"

#include <inttypes.h>
#include <string.h>

static uint64_t load_word(struct core *core, const void *list, uint64_t index)
{
    uint64_t word;
    struct operand operand = gm_operand("data", ACCESS_READ, (const uint8_t *)list + index * sizeof word, sizeof word);
    core_issue(core, &(struct operation){ACSIM_PIPE_S, FLOW_CONSUME, true, 1, &operand});
    memcpy(&word, operand.data, sizeof word);
    return word;
}

acsim_tensor_list acsim_tensor_list_open(const void *data, uint32_t expected_size, uint32_t expected_count)
{
    struct core *core = CORE_ENTER("ListTensorDesc");
    uint64_t pointers = load_word(core, data, 0) / sizeof(uint64_t), first = load_word(core, data, 1);
    acsim_tensor_list list = {data, pointers, .dimensions = (uint32_t)first, .count = first >> 32};
    uint64_t entry_words = 1 + at_least_one(list.dimensions);
    if (pointers <= entry_words || pointers > UINT32_MAX)
        core_fail(core, FINDING_BAD_ARGUMENT, "data is not a tensor list: its pointers would start at word %" PRIu64,
                  pointers);
    if (!list.count)
        list.count = (load_word(core, data, pointers - entry_words) >> 32) + 1;

    uint64_t size = (pointers + list.count) * sizeof(uint64_t);
    if (expected_size != UINT32_MAX && expected_count != UINT32_MAX &&
        (size != expected_size || list.count != expected_count))
        core_error(core, FINDING_BAD_ARGUMENT, "the list has %u tensors in %" PRIu64 " bytes, not %u in %u", list.count,
                   size, expected_count, expected_size);
    return list;
}

void *acsim_tensor_list_get(const acsim_tensor_list *list, uint32_t index, bool with_shape, uint64_t *shape)
{
    struct core *core = CORE_ENTER(with_shape ? "GetDesc" : "GetDataPtr");
    require_range(core, "index", index, 0, (int64_t)list->count - 1);
    if (with_shape && !shape)
        core_fail(core, FINDING_BAD_ARGUMENT, "desc has no room for the shape; call SetShapeAddr first");
    for (uint32_t i = 0; with_shape && i < list->dimensions; i++)
        shape[i] = load_word(core, list->data, 2 + (uint64_t)index * (1 + list->dimensions) + i);
    return (void *)load_word(core, list->data, (uint64_t)list->pointers_at + index);
}

uint64_t acsim_tensor_list_elements(const uint64_t *shape, uint32_t dimensions)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < dimensions; i++)
        count *= shape[i];
    return count;
}
