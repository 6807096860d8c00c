/* Stores that go round the processor's caches, for outputs too large to stay in them. */
#ifndef OPS_SIMD_STREAM_H
#define OPS_SIMD_STREAM_H

#include <stdint.h>
#include <string.h>

enum { CACHE_LINE = 64 };

#ifdef __x86_64__
#include <emmintrin.h>

static inline void stream_line(uint8_t *aligned_dst, const uint8_t *src)
{
    __m128i *to = (__m128i *)aligned_dst;
    const __m128i *from = (const __m128i *)src;
    __m128i a = _mm_loadu_si128(from), b = _mm_loadu_si128(from + 1);
    __m128i c = _mm_loadu_si128(from + 2), d = _mm_loadu_si128(from + 3);
    _mm_stream_si128(to, a);
    _mm_stream_si128(to + 1, b);
    _mm_stream_si128(to + 2, c);
    _mm_stream_si128(to + 3, d);
}

/* Until this, another processor may see later stores before the streamed ones. */
static inline void stream_fence(void)
{
    _mm_sfence();
}

/* Takes a line from the processor that has it, ahead of a store. Any address will do. */
static inline void claim_line(uint64_t address)
{
    __asm__("prefetchw (%0)" : : "r"(address));
}
#else
/* Arm cores notice a run of whole-line stores and stop allocating by themselves. */
static inline void stream_line(uint8_t *aligned_dst, const uint8_t *src)
{
    memcpy(aligned_dst, src, CACHE_LINE);
}

static inline void stream_fence(void) {}

static inline void claim_line(uint64_t address)
{
    __builtin_prefetch((const void *)address, 1);
}
#endif

#endif
