kernels_sources += files('channel.c', 'engine.c', 'hcomm.c', 'queue.c')
