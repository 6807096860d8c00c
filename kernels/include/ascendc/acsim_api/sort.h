// Sorting and merging of records that hold a score and an index.
#pragma once

#include "shuffle.h"

namespace AscendC
{
constexpr int32_t MRG_SORT_ELEMENT_LEN = ACSIM_MERGE_QUEUES;

struct MrgSort4Info {
    constexpr MrgSort4Info() = default;
    ACSIM_FORWARD constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool suspends, uint16_t valid,
                                         uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(suspends),
          validBit(valid), repeatTimes(repeats)
    {
    }

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint16_t repeatTimes = 1;
};

template <class T> struct MrgSortSrcList {
    MrgSortSrcList() = default;
    ACSIM_FORWARD MrgSortSrcList(const LocalTensor<T> &first, const LocalTensor<T> &second, const LocalTensor<T> &third,
                                 const LocalTensor<T> &fourth)
        : src1(first), src2(second), src3(third), src4(fourth)
    {
    }

    LocalTensor<T> src1, src2, src3, src4;
};

template <class T>
ACSIM_FORWARD void Sort32(const LocalTensor<T> &dst, const LocalTensor<T> &src0, const LocalTensor<uint32_t> &src1,
                          int32_t repeatTime)
{
    ACSIM_TAKES(Sort32, T, ACSIM_FLOAT_TYPES);
    acsim_sort32(acsim::dtype_of<T>, acsim::view(dst), acsim::view(src0), acsim::view(src1), repeatTime);
}

template <class T>
ACSIM_FORWARD void MrgSort(const LocalTensor<T> &dst, const MrgSortSrcList<T> &src, const MrgSort4Info &params)
{
    ACSIM_TAKES(MrgSort, T, ACSIM_FLOAT_TYPES);
    const uint16_t *lengths = params.elementLengths;
    const acsim_merge merge = {
        {acsim::view(src.src1), acsim::view(src.src2), acsim::view(src.src3), acsim::view(src.src4)},
        {lengths[0], lengths[1], lengths[2], lengths[3]},
        params.validBit,
        params.ifExhaustedSuspension,
        params.repeatTimes};
    acsim_merge_sort(acsim::dtype_of<T>, acsim::view(dst), &merge);
}

ACSIM_FORWARD void GetMrgSortResult(uint16_t &list1, uint16_t &list2, uint16_t &list3, uint16_t &list4)
{
    const uint64_t taken = acsim_last_merged();
    list1 = static_cast<uint16_t>(taken);
    list2 = static_cast<uint16_t>(taken >> 16);
    list3 = static_cast<uint16_t>(taken >> 32);
    list4 = static_cast<uint16_t>(taken >> 48);
}

// Both turn a number of records into one of elements.
template <class T> ACSIM_FORWARD uint32_t GetSortLen(uint32_t elemCount)
{
    ACSIM_TAKES(GetSortLen, T, ACSIM_FLOAT_TYPES);
    return elemCount * (ACSIM_RECORD_SIZE * 8 / acsim::bits_of<T>);
}

template <class T> ACSIM_FORWARD uint32_t GetSortOffset(uint32_t elemOffset)
{
    return GetSortLen<T>(elemOffset);
}
} // namespace AscendC
