kernels_sources += files('atomic.c', 'copy.c', 'lane_copy.c', 'layouts.c', 'leftovers.c', 'tensor_list.c', 'transfer.c')
