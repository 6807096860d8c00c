libacsim_sources += files('blocking.c', 'debugger.c', 'exit.c', 'halves.c', 'launch.c')
