kernels_sources += files('builtin.c', 'exp.c', 'quant.c', 'sum.c', 'tiles.c', 'transfer.c')
