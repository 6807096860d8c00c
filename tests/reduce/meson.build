reference_support = declare_dependency(
  link_with: static_library('reference', 'reference.c',
    include_directories: tests_includes, dependencies: [criterion, kernels]),
  dependencies: device_support)
