# A tree of the vendor toolkit's shape, for ASCEND_HOME_PATH. Its links are relative, so the installation can be moved.
toolkit = get_option('libdir') / 'acsim' / 'toolkit'

# Parts that older projects name in paths and in CMake targets.
toolkit_socs = ['Ascend910B1', 'Ascend910B2', 'Ascend910B2C', 'Ascend910B3', 'Ascend910B4', 'Ascend910B4-1',
  'Ascend910_9362', 'Ascend910_9372', 'Ascend910_9381', 'Ascend910_9382', 'Ascend910_9391', 'Ascend910_9392',
  'Ascend950PR_9579', 'Ascend950PR_9589', 'Ascend950PR_9599']

install_data('set_env.sh', 'settings.sh', install_dir: toolkit)
install_data('cmake/ASCConfig.cmake', 'cmake/CMakeASCCompiler.cmake.in', 'cmake/CMakeASCInformation.cmake',
  'cmake/CMakeDetermineASCCompiler.cmake', 'cmake/CMakeTestASCCompiler.cmake', 'cmake/Libraries.cmake',
  'cmake/Toolkit.cmake', 'cmake/ascendc.cmake', install_dir: toolkit / 'cmake')
configure_file(input: 'cmake/tikicpulibConfig.cmake.in', output: 'tikicpulibConfig.cmake',
  configuration: {'SOCS': ' '.join(toolkit_socs)}, format: 'cmake@', install_dir: toolkit / 'cmake')

# By each link's path in the toolkit, its target's path in the installation.
links = {
  'bin/bisheng': get_option('bindir') / 'acsim',
  'bin/ccec': get_option('bindir') / 'acsim',
  'bin/setenv.bash': toolkit / 'set_env.sh',
  'lib64/libacsim.so.0': get_option('libdir') / 'libacsim.so.0',
  'lib64/cmake/ASCConfig.cmake': toolkit / 'cmake/ASCConfig.cmake',
  'lib64/cmake/tikicpulibConfig.cmake': toolkit / 'cmake/tikicpulibConfig.cmake',
  'tools/tikicpulib/lib/cmake': toolkit / 'cmake',
  'tools/tikicpulib/lib/include': toolkit / 'include',
}
foreach part : ['acllib', 'runtime', 'fwkacllib', host_machine.cpu_family() + '-linux']
  links += {part / 'include': toolkit / 'include', part / 'lib64': toolkit / 'lib64'}
endforeach
foreach part : ['compiler', 'tools', host_machine.cpu_family() + '-linux']
  links += {
    part / 'tikcpp/ascendc_kernel_cmake': toolkit / 'cmake',
    part / 'tikcpp/tikcfw': toolkit / 'include',
    part / 'ccec_compiler/bin': toolkit / 'bin',
  }
endforeach
foreach soc : toolkit_socs + ['dav_2201', 'dav_3510']
  links += {'tools/simulator' / soc / 'lib': toolkit / 'lib64'}
endforeach
foreach name : ['acsim', 'acl_rt', 'ascend_dump', 'ascend_hal', 'ascendalog', 'ascendc_runtime', 'ascendcl', 'c_sec',
    'error_manager', 'ge_common_base', 'graph_base', 'hccl', 'hcomm', 'mmpa', 'npu_drv', 'npu_drv_camodel',
    'pem_davinci', 'platform', 'profapi', 'register', 'runtime', 'runtime_camodel', 'tiling_api', 'unified_dlog']
  links += {f'lib64/lib@name@.so': get_option('libdir') / 'libacsim.so'}
endforeach

foreach path, target : links
  folder = fs.parent(toolkit / path)
  to_prefix = ''
  foreach step : folder.split('/')
    to_prefix += '../'
  endforeach
  install_symlink(fs.name(path), pointing_to: to_prefix + target, install_dir: folder)
endforeach

meson.add_install_script('link_headers', get_option('includedir'), toolkit)
