// What the high-level calls' overloads share.
#pragma once

#include "tensor.h"

#define ACSIM_UNWRAP(...) __VA_ARGS__

namespace acsim
{
template <class T> constexpr acsim_dtype half_or_float()
{
    static_assert(dtype_of<T> == ACSIM_F16 || dtype_of<T> == ACSIM_F32, "this call takes only half and float");
    return dtype_of<T>;
}

// Gives a C call a pointer to a view, or a null one. It lives until the call returns.
struct optional_view {
    optional_view() = default;
    template <class T>
    ACSIM_FORWARD optional_view(const AscendC::LocalTensor<T> &tensor) : local(view(tensor)), given(true)
    {
    }
    ACSIM_FORWARD operator const acsim_local *() const { return given ? &local : nullptr; }

    acsim_local local = {};
    bool given = false;
};
} // namespace acsim
