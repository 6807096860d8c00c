#pragma once

#include <acsim_api/asccomm.h>
#include <kernel_operator.h>
