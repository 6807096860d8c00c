#pragma once

#include "../../acsim_api/debug.h"
