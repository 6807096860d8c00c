// Data movement and atomics.
#pragma once

#include "data_copy.h"
#include "gm_atomics.h"
