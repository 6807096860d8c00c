// The older place of this header.
#include "../../../utils/tiling/template_argument.h"
