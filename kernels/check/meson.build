kernels_sources += files('consequences.c', 'finding.c', 'json.c', 'module.c', 'site.c', 'suppressions.c')
subdir('model')
