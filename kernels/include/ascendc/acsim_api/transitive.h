// Programs use these without including them, because the vendor's headers do.
#pragma once

#include <cmath>
#include <cstring>
#include <iostream>
#include <securec.h>
#include <string>
#include <vector>
