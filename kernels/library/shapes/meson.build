kernels_sources += files('arange.c', 'expand.c', 'filter.c', 'pad.c', 'rows.c', 'sort.c', 'trans_data.c', 'transpose.c')
simd_sources += files('filter_loops.c')
