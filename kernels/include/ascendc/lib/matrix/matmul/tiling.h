// TCubeTiling and MatmulConfig, for a program that shares them between its kernel and its host code.
#include <acsim_api/matmul_config.h>
