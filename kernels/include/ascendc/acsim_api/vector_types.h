// Which types the chosen chip has each element-wise instruction for, and scalar operands.
#pragma once

#include "lanes.h"

#include <acsim/vector.h>

#if __NPU_ARCH__ == 3510
#define ACSIM_CHIP "dav-3510"
#else
#define ACSIM_CHIP "dav-2201"
#endif

namespace AscendC
{
// Which operand of a call is the scalar when both are tensors.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};
struct BinaryDefaultType {
};
} // namespace AscendC

namespace acsim
{
enum : unsigned { ACSIM_VECTOR_SETS };

constexpr unsigned on_this_chip(unsigned on_2201, unsigned added_on_3510)
{
    return on_3510<> ? on_2201 | added_on_3510 : on_2201;
}

// NOLINTBEGIN(misc-redundant-expression)
#define ACSIM_AS_TYPES(id, name, sources, overloads, arithmetic, on_2201, added) on_this_chip(on_2201, added),
constexpr unsigned op_types[] = {ACSIM_VECTOR_OPS(ACSIM_AS_TYPES)};
#undef ACSIM_AS_TYPES
// NOLINTEND(misc-redundant-expression)

#define ACSIM_AS_TYPES(id, on_2201, added) constexpr unsigned id##_types = on_this_chip(on_2201, added);
ACSIM_OTHER_OPS(ACSIM_AS_TYPES)
#undef ACSIM_AS_TYPES

constexpr bool has_op(acsim_op_id id, acsim_dtype to, acsim_dtype from)
{
#define ACSIM_AS_MATCH(ID, FROM, TO, chip)                                                                             \
    || (id == ACSIM_OP_##ID && from == ACSIM_##FROM && to == ACSIM_##TO && __NPU_ARCH__ >= (chip))
    return (to == from && op_types[id] >> to & 1) ACSIM_MIXED_OPS(ACSIM_AS_MATCH);
#undef ACSIM_AS_MATCH
}

template <class T> constexpr bool is_in(unsigned types)
{
    return types >> dtype_of<T> & 1;
}

// Masks cover lanes of 16 and 32 bits.
template <class T> constexpr bool is_maskable = bits_of<T> == 16 || bits_of<T> == 32;

// For two sources of type U. dav-2201's And and Or take 32-bit types only by count.
template <class T, class U> constexpr bool has_mask_form(acsim_op_id id)
{
    if (id == ACSIM_OP_AND || id == ACSIM_OP_OR)
        return is_maskable<T> && (on_3510<> || bits_of<T> == 16);
    return is_maskable<U> || (id == ACSIM_OP_ADD_RELU_CAST && dtype_of<T> == ACSIM_F32);
}

template <class T> inline constexpr bool is_tensor = false;
template <class T> inline constexpr bool is_tensor<AscendC::LocalTensor<T>> = true;

// On dav-3510 the scalar may be either operand, and may be the first element of a tensor.
template <class A, class B> constexpr bool scalar_is_first(const AscendC::BinaryConfig &config)
{
    static_assert(is_tensor<A> || is_tensor<B>, "one source must be a tensor");
    return !is_tensor<A> || (is_tensor<B> && config.scalarTensorIndex == 0);
}

template <bool first, class A, class B> ACSIM_FORWARD const auto &pick(const A &a, const B &b)
{
    if constexpr (first)
        return a;
    else
        return b;
}

template <class T, class Scalar> ACSIM_FORWARD uint64_t scalar_bits(const Scalar &scalar)
{
    if constexpr (is_tensor<Scalar>)
        return acsim_vector_element(dtype_of<T>, view(scalar));
    else
        return raw_bits(static_cast<T>(scalar));
}

// The tensor and the scalar among two such operands.
template <bool scalar_first, class A, class B> struct operands {
    using type = typename std::conditional_t<scalar_first, B, A>::PrimType;
    static constexpr bool reversed = scalar_first;

    acsim_local tensor;
    uint64_t scalar;

    ACSIM_FORWARD operands(const A &a, const B &b)
        : tensor(view(pick<!scalar_first>(a, b))), scalar(scalar_bits<type>(pick<scalar_first>(a, b)))
    {
    }
};
} // namespace acsim

#define ACSIM_REQUIRE(condition, name) static_assert(condition, #name ": " ACSIM_CHIP " does not have it for this type")
#define ACSIM_REQUIRE_MASKABLE(T, name)                                                                                \
    static_assert(acsim::is_maskable<T>, #name ": this type has only the form that takes a count")

// Declares `sources` from the parameters src0 and src1, of types A and B, and `config`.
#define ACSIM_FREE_SOURCES                                                                                             \
    using Sources = acsim::operands<acsim::scalar_is_first<A, B>(config), A, B>;                                       \
    const Sources sources(src0, src1)
