// The overloads that only dav-3510 has, or that mean something else there.
#define __NPU_ARCH__ 3510

#include "reduce/forwarding.h"

namespace
{
const acsim_local c_dst = ub_at(DST), c_src = ub_at(SRC), c_src1 = ub_at(SRC1), c_tmp = ub_at(TMP),
                  c_offsets = ub_at(OFFSETS);
const acsim_lanes FIRST = {ACSIM_LANES_FIRST, 3, {50}};
constexpr AscendQuantConfig COUNT_ONLY = {96, 0, 0, 0};
} // namespace

Test(forwarding_3510, scatters_interleaves_and_integer_sums, .timeout = 60)
{
    SAME(Scatter(at<int8_t>(DST), at<int8_t>(SRC), at<uint32_t>(OFFSETS), 3, 300),
         acsim_scatter(ACSIM_I8, c_dst, c_src, 8, c_offsets, 3, acsim_count(300)));
    SAME(Scatter(at<int16_t>(DST), at<int16_t>(SRC), at<uint32_t>(OFFSETS), 2, 50, 3, 9),
         acsim_scatter(ACSIM_I16, c_dst, c_src, 9, c_offsets, 2, FIRST));
    SAME(Interleave(at<int16_t>(DST), at<int16_t>(TMP), at<int16_t>(SRC), at<int16_t>(SRC1), 50),
         acsim_interleave(ACSIM_I16, c_dst, c_tmp, c_src, c_src1, 50));
    SAME(DeInterleave(at<int16_t>(DST), at<int16_t>(TMP), at<int16_t>(SRC), at<int16_t>(SRC1), 50),
         acsim_deinterleave(ACSIM_I16, c_dst, c_tmp, c_src, &c_src1, 50));
    SAME(DeInterleave(at<int16_t>(DST), at<int16_t>(TMP), at<int16_t>(SRC), 50),
         acsim_deinterleave(ACSIM_I16, c_dst, c_tmp, c_src, nullptr, 50));
    SAME(WholeReduceSum(at<int32_t>(DST), at<int16_t>(SRC), 50, 3, 2, 1, 8),
         acsim_reduce_repeats(ACSIM_REDUCE_SUM, ACSIM_I16, c_dst, 2, acsim_dense(c_src), FIRST, ACSIM_ONLY_VALUE));
    SAME((AscendQuant<half, false, COUNT_ONLY>(at<int8_t>(DST), at<half>(SRC), 2, 1, 64)),
         acsim_quant(ACSIM_F16, c_dst, c_src, &c_tmp, 2, 1, 96));
}
