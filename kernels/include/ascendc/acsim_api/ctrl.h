// The CTRL register and the saturation modes in it.
#pragma once

#include "numbers.h"

#include <acsim/vector.h>

namespace AscendC
{
enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };
} // namespace AscendC

namespace acsim
{
template <int first, int last> constexpr bool is_ctrl_field = 0 <= first &&first <= last &&last < 64;

constexpr uint32_t saturation_bit(AscendC::SaturationMode mode)
{
    constexpr uint32_t bits[] = {ACSIM_CTRL_KEEP_INFINITIES, ACSIM_CTRL_FLOAT8_KEEP_NAN, ACSIM_CTRL_SATURATE_INTEGERS,
                                 ACSIM_CTRL_WRAP_CASTS};
    return bits[int(mode)];
}
} // namespace acsim

namespace AscendC
{
template <int8_t startBit, int8_t endBit> ACSIM_FORWARD void SetCtrlSpr(int64_t value)
{
    static_assert(acsim::is_ctrl_field<startBit, endBit>, "SetCtrlSpr: the bits must be in order, within 0 to 63");
    static_assert(acsim::on_3510<> || (startBit == ACSIM_CTRL_KEEP_INFINITIES && endBit == startBit),
                  "SetCtrlSpr: dav-2201 sets only bit 48");
    acsim_set_ctrl(startBit, endBit, value);
}

template <int8_t startBit, int8_t endBit> ACSIM_FORWARD int64_t GetCtrlSpr()
{
    static_assert(acsim::is_ctrl_field<startBit, endBit>, "GetCtrlSpr: the bits must be in order, within 0 to 63");
    return acsim_get_ctrl(startBit, endBit);
}

template <int8_t startBit, int8_t endBit> ACSIM_FORWARD void ResetCtrlSpr()
{
    static_assert(acsim::on_3510<> && acsim::is_ctrl_field<startBit, endBit>,
                  "ResetCtrlSpr: it needs dav-3510, and bits in order within 0 to 63");
    acsim_reset_ctrl(startBit, endBit);
}

// The bit for integers is set to saturate; the others are cleared.
template <SaturationMode mode> ACSIM_FORWARD void SetSaturationFlag(bool enableSat)
{
    constexpr uint32_t bit = acsim::saturation_bit(mode);
    acsim_set_ctrl(bit, bit, enableSat == (mode == SaturationMode::INT));
}

template <SaturationMode mode> ACSIM_FORWARD bool GetSaturationFlag()
{
    constexpr uint32_t bit = acsim::saturation_bit(mode);
    return acsim_get_ctrl(bit, bit) == (mode == SaturationMode::INT);
}

#if __NPU_ARCH__ == 3510
template <OverrideStrategy strategy> ACSIM_FORWARD void SetSaturationStrategy()
{
    acsim_set_ctrl(ACSIM_CTRL_GLOBAL_SATURATION, ACSIM_CTRL_GLOBAL_SATURATION, uint64_t(strategy));
}

ACSIM_FORWARD OverrideStrategy GetSaturationStrategy()
{
    return OverrideStrategy(acsim_get_ctrl(ACSIM_CTRL_GLOBAL_SATURATION, ACSIM_CTRL_GLOBAL_SATURATION));
}
#endif
} // namespace AscendC
