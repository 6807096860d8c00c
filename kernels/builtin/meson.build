kernels_sources += files('builtin.c', 'collective.c', 'collective_plan.c', 'exp.c', 'quant.c', 'sum.c', 'tiles.c', 'transfer.c')
