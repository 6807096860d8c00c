// What the rewriter of `acsim cc` wraps around p[i], *p and p->x in device functions. Each gives back its argument.
#pragma once

#include "dialect.h"

#include <acsim/pointers.h>

namespace acsim
{
ACSIM_FORWARD void touch(const volatile void *start, size_t size, acsim_pointer_use use)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(start);
    if (__builtin_object_size(const_cast<const void *>(start), 0) == SIZE_MAX &&
        acsim_stack_top - address > ACSIM_STACK_REACH)
        acsim_pointer_access(address, size, use);
}

// An array only decays, and a structure may have padding that nobody wrote.
template <class T> struct accessed {
    static constexpr size_t size = sizeof(T);
    static constexpr bool is_value = (!__is_class(T) && !__is_union(T)) || sizeof(T) <= 2;
};
template <class T, size_t N> struct accessed<T[N]> {
    static constexpr size_t size = 0;
    static constexpr bool is_value = false;
};

template <class T> inline constexpr unsigned polled = 0;
template <class T> inline constexpr unsigned polled<volatile T> = ACSIM_POINTER_POLL;

#define ACSIM_ACCESS(name, use)                                                                                        \
    template <class T> ACSIM_FORWARD constexpr T &name(T &place)                                                       \
    {                                                                                                                  \
        if constexpr (accessed<T>::size != 0) {                                                                        \
            if (!__builtin_is_constant_evaluated())                                                                    \
                touch(__builtin_addressof(place), sizeof(T),                                                           \
                      (use) | polled<T> | (accessed<T>::is_value ? ACSIM_POINTER_VALUE : 0));                          \
        }                                                                                                              \
        return place;                                                                                                  \
    }                                                                                                                  \
    template <class T> ACSIM_FORWARD constexpr T name(T &&value)                                                       \
    {                                                                                                                  \
        return static_cast<T &&>(value);                                                                               \
    }                                                                                                                  \
    template <class T> ACSIM_FORWARD constexpr T *name##_through(T *pointer)                                           \
    {                                                                                                                  \
        return &name(*pointer);                                                                                        \
    }
ACSIM_ACCESS(load, ACSIM_POINTER_LOAD)
ACSIM_ACCESS(poll, ACSIM_POINTER_LOAD | ACSIM_POINTER_POLL)
ACSIM_ACCESS(store, ACSIM_POINTER_STORE)
ACSIM_ACCESS(update, ACSIM_POINTER_LOAD | ACSIM_POINTER_STORE)
#undef ACSIM_ACCESS

ACSIM_FORWARD void *copy_bytes(void *to, const void *from, size_t size)
{
    touch(from, size, ACSIM_POINTER_LOAD);
    touch(to, size, ACSIM_POINTER_STORE);
    return __builtin_memmove(to, from, size);
}

ACSIM_FORWARD void *fill_bytes(void *to, int byte, size_t size)
{
    touch(to, size, ACSIM_POINTER_STORE);
    return __builtin_memset(to, byte, size);
}
} // namespace acsim
