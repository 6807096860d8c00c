// Atomic modes of copies to GM, and dav-3510's scalar atomics.
#pragma once

#include "data_copy.h"

#include <acsim/intrinsics.h>

namespace acsim
{
template <class T> constexpr acsim_dtype dma_atomic_type()
{
    static_assert(ACSIM_DMA_ATOMIC_TYPES >> dtype_of<T> & 1,
                  "atomic copies take int8_t, int16_t, int32_t, half, bfloat16_t and float");
    return dtype_of<T>;
}

template <acsim_atomic_op op, class T> ACSIM_FORWARD T scalar_atomic(T *address, T value, T expected = {})
{
    static_assert(on_3510<T>, "dav-2201 has no scalar atomics");
    static_assert((op >= ACSIM_ATOMIC_EXCHANGE ? ACSIM_SWAP_ATOMIC_TYPES : ACSIM_SCALAR_ATOMIC_TYPES) >> dtype_of<T> &
                      1,
                  "this scalar atomic does not take this type");
    return from_raw_bits<T>(acsim_scalar_atomic(op, dtype_of<T>, address, raw_bits(value), raw_bits(expected)));
}
} // namespace acsim

namespace AscendC
{
#define ACSIM_ATOMIC_CALLS(Name, op)                                                                                   \
    template <class T> ACSIM_FORWARD void SetAtomic##Name()                                                            \
    {                                                                                                                  \
        acsim_set_atomic(op, acsim::dma_atomic_type<T>());                                                             \
    }                                                                                                                  \
    template <class T> ACSIM_FORWARD T Atomic##Name(T *address, T value)                                               \
    {                                                                                                                  \
        return acsim::scalar_atomic<op>(address, value);                                                               \
    }
ACSIM_ATOMIC_CALLS(Add, ACSIM_ATOMIC_ADD)
ACSIM_ATOMIC_CALLS(Max, ACSIM_ATOMIC_MAX)
ACSIM_ATOMIC_CALLS(Min, ACSIM_ATOMIC_MIN)
#undef ACSIM_ATOMIC_CALLS

template <class T> ACSIM_FORWARD T AtomicExch(T *address, T value)
{
    return acsim::scalar_atomic<ACSIM_ATOMIC_EXCHANGE>(address, value);
}

template <class T> ACSIM_FORWARD T AtomicCas(T *address, T value1, T value2)
{
    return acsim::scalar_atomic<ACSIM_ATOMIC_CAS>(address, value2, value1);
}

template <class T> ACSIM_FORWARD void SetAtomicType()
{
    acsim_set_atomic_type(acsim::dma_atomic_type<T>());
}

ACSIM_FORWARD void DisableDmaAtomic()
{
    acsim_disable_atomic();
}

ACSIM_FORWARD void SetAtomicNone()
{
    acsim_disable_atomic();
}

// The configuration of the scalar unit's atomic store, which no Ascend C call issues.
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

template <AtomicDtype type, AtomicOp op> ACSIM_FORWARD void SetStoreAtomicConfig()
{
    acsim_register_set(ACSIM_STORE_ATOMIC_CONFIG, uint64_t(type) | uint64_t(op) << 3);
}

ACSIM_FORWARD int64_t GetStoreAtomicConfig()
{
    return acsim_register_get(ACSIM_STORE_ATOMIC_CONFIG);
}

ACSIM_FORWARD void GetStoreAtomicConfig(uint16_t &atomicType, uint16_t &atomicOp)
{
    atomicType = GetStoreAtomicConfig() & 7;
    atomicOp = GetStoreAtomicConfig() >> 3 & 3;
}
} // namespace AscendC
