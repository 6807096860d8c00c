// Programs include this for <<<>>> in run mode "cpu". `acsim cc` has launches in every mode.
#pragma once

#include "acsim_api/launch.h"
