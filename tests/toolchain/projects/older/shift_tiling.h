#pragma once

#include <cstdint>

struct ShiftTiling {
    uint32_t block_length;
};
