// Rounding modes, for vector and scalar casts.
#pragma once

#include <stdint.h>

namespace AscendC
{
// The values are those of acsim_rounding.
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID
};
} // namespace AscendC
