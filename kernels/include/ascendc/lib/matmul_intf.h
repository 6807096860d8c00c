// The Matmul object. Installed under each name by which the vendor's toolkit offers it.
#include <kernel_operator.h>

#include <acsim_api/matmul.h>
