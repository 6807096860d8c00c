// Data movement, atomics, printing, and the raw intrinsics.
#pragma once

#include "data_copy.h"
#include "debug.h"
#include "gm_atomics.h"
#include "tensor_list.h"
#include "vector_intrinsics.h"
