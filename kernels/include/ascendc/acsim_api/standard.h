// AscendC::Std, and the older type tests beside it. The traits are the standard library's, taught the device's types.
#pragma once

#include "types.h"

namespace acsim
{
template <size_t index, class T> struct tuple_member {
    T value;
};

template <class T, T... values> struct sequence {
    using value_type = T;
    static constexpr size_t size() { return sizeof...(values); }
};

#ifdef __clang__
template <class T, T count> using make_sequence = __make_integer_seq<sequence, T, count>;
#else
template <class T, T count> using make_sequence = sequence<T, __integer_pack(count)...>;
#endif

// <tuple> would add a tenth of a second to every kernel's compilation.
template <class Indices, class... Ts> struct tuple_members;
template <size_t... indices, class... Ts>
struct tuple_members<sequence<size_t, indices...>, Ts...> : tuple_member<indices, Ts>... {
};

template <size_t index, class T> T member_type(const tuple_member<index, T> &);
} // namespace acsim

namespace AscendC
{
namespace Std
{
#define ACSIM_STD_TEST(name) using std::name, std::name##_v;
#define ACSIM_STD_TRANSFORM(name) using std::name, std::name##_t;
// clang-format off
ACSIM_STD_TEST(is_same) ACSIM_STD_TEST(is_void) ACSIM_STD_TEST(is_const) ACSIM_STD_TEST(is_pointer)
ACSIM_STD_TEST(is_reference) ACSIM_STD_TEST(is_array) ACSIM_STD_TEST(is_integral) ACSIM_STD_TEST(is_base_of)
ACSIM_STD_TEST(is_convertible) ACSIM_STD_TEST(is_unsigned) ACSIM_STD_TEST(is_signed)
ACSIM_STD_TRANSFORM(enable_if) ACSIM_STD_TRANSFORM(conditional) ACSIM_STD_TRANSFORM(decay)
ACSIM_STD_TRANSFORM(add_const) ACSIM_STD_TRANSFORM(add_volatile) ACSIM_STD_TRANSFORM(add_cv)
ACSIM_STD_TRANSFORM(add_pointer) ACSIM_STD_TRANSFORM(add_lvalue_reference) ACSIM_STD_TRANSFORM(add_rvalue_reference)
ACSIM_STD_TRANSFORM(remove_const) ACSIM_STD_TRANSFORM(remove_volatile) ACSIM_STD_TRANSFORM(remove_cv)
ACSIM_STD_TRANSFORM(remove_pointer) ACSIM_STD_TRANSFORM(remove_reference)
using std::bool_constant, std::declval, std::false_type, std::integral_constant, std::true_type;
// clang-format on
#undef ACSIM_STD_TEST
#undef ACSIM_STD_TRANSFORM

template <class T> using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <class T, class... Ts> constexpr bool is_one_of_v = (is_same_v<T, Ts> || ...);
template <class T>
struct is_floating_point : bool_constant<is_one_of_v<remove_cv_t<T>, half, bfloat16_t, float, double, long double>> {
};
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <size_t value> using Int = integral_constant<size_t, value>;

template <class T> constexpr T &&forward(remove_reference_t<T> &value)
{
    return static_cast<T &&>(value);
}
template <class T> constexpr remove_reference_t<T> &&move(T &&value)
{
    return static_cast<remove_reference_t<T> &&>(value);
}

template <class T, T... values> using integer_sequence = acsim::sequence<T, values...>;
template <size_t... values> using index_sequence = acsim::sequence<size_t, values...>;
template <class T, T count> using make_integer_sequence = acsim::make_sequence<T, count>;
template <size_t count> using make_index_sequence = acsim::make_sequence<size_t, count>;
template <class... Ts> using index_sequence_for = make_index_sequence<sizeof...(Ts)>;

template <class... Ts> struct tuple : acsim::tuple_members<index_sequence_for<Ts...>, Ts...> {
    constexpr tuple() : tuple::tuple_members{} {}
    template <size_t count = sizeof...(Ts), acsim::require<count != 0> = 0>
    constexpr tuple(const Ts &...values) : tuple::tuple_members{{values}...}
    {
    }
};

template <class... Ts> constexpr tuple<decay_t<Ts>...> make_tuple(Ts &&...values)
{
    return {values...};
}
template <class... Ts> constexpr tuple<Ts &...> tie(Ts &...values)
{
    return {values...};
}
template <size_t index, class T> constexpr T &get(acsim::tuple_member<index, T> &member)
{
    return member.value;
}
template <size_t index, class T> constexpr const T &get(const acsim::tuple_member<index, T> &member)
{
    return member.value;
}

template <class T> struct is_tuple : false_type {
};
template <class... Ts> struct is_tuple<tuple<Ts...>> : true_type {
};
template <class T> constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
template <class T> struct tuple_size;
template <class... Ts> struct tuple_size<tuple<Ts...>> : Int<sizeof...(Ts)> {
};
template <class T> constexpr size_t tuple_size_v = tuple_size<remove_cvref_t<T>>::value;
template <size_t index, class T> struct tuple_element {
    using type = decltype(acsim::member_type<index>(declval<T>()));
};

template <class T, class U> constexpr T min(T a, U b)
{
    return b < a ? b : a;
}
template <class T, class U> constexpr T max(T a, U b)
{
    return a < b ? b : a;
}
template <class T> constexpr T abs(T value)
{
    return value > T(0) ? value : T(T(0) - value);
}
template <class T> constexpr T sqrt(T value)
{
    return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}
} // namespace Std

template <class T, class U> struct IsSameType : std::is_same<T, U> {
};
template <bool condition, class T, class U> using Conditional = std::conditional<condition, T, U>;

template <class T, class... Ts> constexpr bool SupportType()
{
    return Std::is_one_of_v<T, Ts...>;
}
template <class T, int... sizes> constexpr bool SupportBytes()
{
    return ((sizeof(T) == sizes) || ...);
}
} // namespace AscendC
