// Installed under each name by which the vendor's toolkit offers a part of the kernel API.
#include <kernel_operator.h>
