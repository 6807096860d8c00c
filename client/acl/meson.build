libacsim_includes += include_directories('include')
install_subdir('include/acsim', install_dir: get_option('includedir'))
