// The element-wise part of the vector API.
#pragma once

#include "arithmetic.h"
#include "cast.h"
#include "compare.h"
#include "ctrl.h"
