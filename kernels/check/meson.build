kernels_sources += files('finding.c', 'json.c', 'module.c', 'site.c')
