/* Element values worked out in long double, which holds every one of them, with nothing of acsim's. */
#ifndef VECTOR_NUMBERS_H
#define VECTOR_NUMBERS_H

#include "reduce/reference.h"

enum { ACSIM_VECTOR_SETS };

typedef long double number;

/* The modes that change values. */
struct modes {
    bool saturate_floats, saturate_integers, wrap_casts;
    uint16_t deq_scale;
};

bool is_float(acsim_dtype type);
bool is_signed(acsim_dtype type);

/* Elements are addressed by their first bit. */
uint64_t bits_at(const uint8_t *memory, uint64_t position, uint32_t width);
void set_bits_at(uint8_t *memory, uint64_t position, uint32_t width, uint64_t bits);

number value_of(acsim_dtype type, uint64_t bits);
/* Integers saturate. Every NaN has all bits set but the sign. */
uint64_t bits_of(acsim_dtype type, number value, acsim_rounding rounding);
number whole(number value, acsim_rounding rounding);

/* Special values, ties, ordinary numbers and noise. */
uint64_t random_element(uint64_t *seed, acsim_dtype type);

/* What one lane of dst becomes. `d` is its value before. */
uint64_t expected_op(acsim_op op, bool on_2201, struct modes modes, uint64_t a, uint64_t b, uint64_t d);
uint64_t expected_cast(acsim_dtype to, acsim_dtype from, acsim_rounding rounding, struct modes modes, uint64_t a);

#endif
