proto_generated = custom_target('acsim.pb-c',
  input: 'acsim.proto',
  output: ['acsim.pb-c.c', 'acsim.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', 'acsim.proto'])

proto = declare_dependency(
  sources: proto_generated[1],
  include_directories: include_directories('.'),
  dependencies: protobuf_c,
  link_with: static_library('proto', 'arena.c', 'endpoint.c', 'frame.c', proto_generated,
    dependencies: protobuf_c, pic: true))

install_data('acsim.proto', install_dir: get_option('datadir') / 'acsim')
