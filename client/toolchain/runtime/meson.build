libacsim_sources += files('blocking.c', 'exit.c', 'halves.c', 'launch.c')
