// The kernel's form of a tiling structure, and the way from either C++ form to the C one, which has the same bytes.
#pragma once

#include <acsim/sizing.h>

#define ACSIM_AS_ZEROED_FIELD(type, name) type name = 0;

// Defines AscendC::tiling::name, which is also a global name.
#define ACSIM_KERNEL_TILING(name, c_name, FIELDS)                                                                      \
    namespace AscendC                                                                                                  \
    {                                                                                                                  \
    namespace tiling                                                                                                   \
    {                                                                                                                  \
    struct name {                                                                                                      \
        using acsim_twin = c_name;                                                                                     \
        FIELDS(ACSIM_AS_ZEROED_FIELD)                                                                                  \
    };                                                                                                                 \
    }                                                                                                                  \
    }                                                                                                                  \
    using AscendC::tiling::name;

namespace acsim
{
// Only C code reads through the result.
template <class Tiling> const typename Tiling::acsim_twin *twin(const Tiling &tiling)
{
    return reinterpret_cast<const typename Tiling::acsim_twin *>(&tiling);
}
} // namespace acsim
