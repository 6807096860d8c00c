#include <acsim/sizing.h>

int64_t acsim_shape_elements(acsim_shape shape)
{
    int64_t product = shape.rank > 0;
    for (size_t i = 0; i < shape.rank; i++)
        if (shape.dims[i] < 0 || __builtin_mul_overflow(product, shape.dims[i], &product))
            return -1;
    return product;
}
