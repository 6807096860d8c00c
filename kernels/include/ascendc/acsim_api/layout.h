// Layouts, coordinates and TensorTrait, which exist only at compile time.
#pragma once

#include "standard.h"
#include "tensor.h"

namespace acsim
{
template <class T> constexpr bool is_tuple = AscendC::Std::is_tuple_v<T>;
template <class T> using indices_of = make_sequence<size_t, AscendC::Std::tuple_size_v<T>>;
using AscendC::Std::get;

// Each of these walks a nested shape. An index that meets a tuple is split over it, first dimension fastest.
template <class Shape> constexpr int64_t volume(const Shape &shape);
template <class Shape, size_t... i> constexpr int64_t volume(const Shape &shape, sequence<size_t, i...>)
{
    return (1 * ... * volume(get<i>(shape)));
}
template <class Shape> constexpr int64_t volume(const Shape &shape)
{
    if constexpr (is_tuple<Shape>)
        return volume(shape, indices_of<Shape>{});
    else
        return shape;
}

template <class Coord, class Shape, class Stride>
constexpr int64_t offset_of(const Coord &, const Shape &, const Stride &);
template <size_t i, class Coord, class Shape> constexpr auto coordinate(const Coord &coord, const Shape &shape)
{
    if constexpr (is_tuple<Coord>)
        return get<i>(coord);
    else if constexpr (i + 1 == AscendC::Std::tuple_size_v<Shape>)
        return coord / volume(shape, make_sequence<size_t, i>{});
    else
        return coord / volume(shape, make_sequence<size_t, i>{}) % volume(get<i>(shape));
}
template <class Coord, class Shape, class Stride, size_t... i>
constexpr int64_t offset_of(const Coord &coord, const Shape &shape, const Stride &stride, sequence<size_t, i...>)
{
    return (0 + ... + offset_of(coordinate<i>(coord, shape), get<i>(shape), get<i>(stride)));
}
template <class Coord, class Shape, class Stride>
constexpr int64_t offset_of(const Coord &coord, const Shape &shape, const Stride &stride)
{
    if constexpr (is_tuple<Shape>)
        return offset_of(coord, shape, stride, indices_of<Shape>{});
    else
        return coord * stride;
}

// The elements that a layout spans: its largest size times stride.
template <class Shape, class Stride> constexpr int64_t span(const Shape &, const Stride &);
template <class Shape, class Stride, size_t... i>
constexpr int64_t span(const Shape &shape, const Stride &stride, sequence<size_t, i...>)
{
    int64_t largest = 0;
    ((largest = AscendC::Std::max(largest, span(get<i>(shape), get<i>(stride)))), ...);
    return largest;
}
template <class Shape, class Stride> constexpr int64_t span(const Shape &shape, const Stride &stride)
{
    if constexpr (is_tuple<Shape>)
        return span(shape, stride, indices_of<Shape>{});
    else
        return shape * stride;
}
} // namespace acsim

namespace AscendC
{
#define ACSIM_TUPLE_ALIAS(Name)                                                                                        \
    template <class... Ts> using Name = Std::tuple<Ts...>;                                                             \
    template <class... Ts> constexpr Name<Ts...> Make##Name(const Ts &...values)                                       \
    {                                                                                                                  \
        return {values...};                                                                                            \
    }
ACSIM_TUPLE_ALIAS(Shape)
ACSIM_TUPLE_ALIAS(Stride)
ACSIM_TUPLE_ALIAS(Coord)
#undef ACSIM_TUPLE_ALIAS

template <class ShapeType, class StrideType> struct Layout {
    constexpr Layout(const ShapeType &shape = {}, const StrideType &stride = {}) : shape_(shape), stride_(stride) {}
    constexpr const Layout &layout() const { return *this; }
    constexpr ShapeType &GetShape() { return shape_; }
    constexpr const ShapeType &GetShape() const { return shape_; }
    constexpr StrideType &GetStride() { return stride_; }
    constexpr const StrideType &GetStride() const { return stride_; }
    constexpr uint32_t GetSize() const { return acsim::span(shape_, stride_); }
    template <class T> constexpr auto operator()(const T &coord) const
    {
        return acsim::offset_of(coord, shape_, stride_);
    }

    ShapeType shape_;
    StrideType stride_;
};

template <class T, class U> constexpr Layout<T, U> MakeLayout(const T &shape, const U &stride)
{
    return {shape, stride};
}
template <class C, class T, class U> constexpr auto Crd2Idx(const C &coord, const T &shape, const U &stride)
{
    return acsim::offset_of(coord, shape, stride);
}
template <class C, class T, class U> constexpr auto Crd2Idx(const C &coord, const Layout<T, U> &layout)
{
    return layout(coord);
}

template <class T, TPosition pos = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>> struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    constexpr TensorTrait(const LayoutType &layout = {}) : layout_(layout) {}
    constexpr LayoutType &GetLayout() { return layout_; }
    constexpr const LayoutType &GetLayout() const { return layout_; }
    constexpr void SetLayout(const LayoutType &layout) { layout_ = layout; }
    constexpr auto GetShape() const { return layout_.GetShape(); }
    constexpr auto GetStride() const { return layout_.GetStride(); }

    LayoutType layout_;
};

template <class T, TPosition pos, class LayoutType> constexpr auto MakeTensorTrait(const LayoutType &layout)
{
    return TensorTrait<T, pos, LayoutType>(layout);
}

template <class T> struct is_layout : std::false_type {
};
template <class T, class U> struct is_layout<Layout<T, U>> : std::true_type {
};
template <class T> constexpr bool is_layout_v = is_layout<Std::remove_cvref_t<T>>::value;
template <class T> struct is_tensorTrait : std::false_type {
};
template <class T, TPosition pos, class L> struct is_tensorTrait<TensorTrait<T, pos, L>> : std::true_type {
};
template <class T> constexpr bool is_tensorTrait_v = is_tensorTrait<Std::remove_cvref_t<T>>::value;
} // namespace AscendC

namespace acsim
{
template <class T, AscendC::TPosition pos, class L> struct element_type<AscendC::TensorTrait<T, pos, L>> {
    using type = T;
};

template <class T, AscendC::TPosition pos, class L> struct trait_holder<AscendC::TensorTrait<T, pos, L>> {
    using Trait = AscendC::TensorTrait<T, pos, L>;

    Trait &GetTensorTrait() { return trait_; }
    const Trait &GetTensorTrait() const { return trait_; }
    void SetTensorTrait(const Trait &trait) { trait_ = trait; }
    const L &GetLayout() const { return trait_.GetLayout(); }
    auto GetShape() const { return trait_.GetShape(); }
    auto GetStride() const { return trait_.GetStride(); }

    Trait trait_;
};
} // namespace acsim
