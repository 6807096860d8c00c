// What the kernel's sorts and tensor transforms share with their host-side functions.
#pragma once

#include "data_format.h"
#include "tiling_struct.h"

#include <acsim/shapes_tiling.h>

ACSIM_KERNEL_TILING(TopkTiling, acsim_top_k_tiling, ACSIM_TOP_K_FIELDS)
ACSIM_KERNEL_TILING(ConfusionTransposeTiling, acsim_transpose_tiling, ACSIM_TRANSPOSE_FIELDS)
ACSIM_KERNEL_TILING(PadTiling, acsim_pad_tiling, ACSIM_PAD_FIELDS)
ACSIM_KERNEL_TILING(UnPadTiling, acsim_unpad_tiling, ACSIM_UNPAD_FIELDS)

namespace AscendC
{
enum class SortType { RADIX_SORT, MERGE_SORT };

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };

struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};
} // namespace AscendC
