kernels_sources += files('finding.c', 'module.c', 'site.c')
