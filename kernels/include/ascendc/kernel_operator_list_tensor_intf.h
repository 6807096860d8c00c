#pragma once

#include "acsim_api/tensor_list.h"
