kernels_sources += files('dispatch.c')

# Folders append the files of their loops, which are compiled once with each of these sets of flags.
simd_sources = []
simd_builds = {
  'plain': [],
  'native': ['-DSIMD_NATIVE'] + (host_machine.cpu_family() == 'x86_64' ? ['-mavx2', '-mf16c', '-mfma'] : []),
}
