# For tests that act as a user, through the installed tree or libacsim.
process_support = declare_dependency(
  include_directories: kernels_includes,
  link_with: static_library('process-support', 'process.c', 'random.c',
    include_directories: [tests_includes, kernels_includes]))

# For tests of kernels and instructions, which link the emulated device itself and need no daemon.
device_support = declare_dependency(
  dependencies: [kernels, process_support],
  link_whole: static_library('device-support', 'device.c', include_directories: [tests_includes, kernels_includes]))
