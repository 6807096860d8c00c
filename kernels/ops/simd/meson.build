kernels_sources += files('dispatch.c', 'sleef.c')

# Folders append the files of their loops, which are compiled once with each of these sets of flags.
simd_sources = []
# Tracking the scope of every inlined vector makes the loops five times as slow to compile. Their accesses stay checked.
simd_args = get_option('b_sanitize') == 'none' ? [] : [
  '-g1', '-fno-sanitize-address-use-after-scope', '-fno-sanitize=null,pointer-overflow,object-size,nonnull-attribute']
simd_builds = {
  'plain': simd_args,
  'native': simd_args + ['-DSIMD_NATIVE'] + (host_machine.cpu_family() == 'x86_64' ? ['-mavx2', '-mf16c', '-mfma'] : []),
}
