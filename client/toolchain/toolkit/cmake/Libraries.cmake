# ascendc_library and the functions that go with it.
include_guard(GLOBAL)

function(ascendc_library target type)
  get_property(toolkit GLOBAL PROPERTY ACSIM_TOOLKIT)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
  add_library(${target} ${type} ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE "--npu-soc=${SOC_VERSION}")
  endif()
  target_include_directories(${target} SYSTEM INTERFACE "${toolkit}/include")
  target_link_directories(${target} INTERFACE "${toolkit}/lib64")
  target_link_libraries(${target} INTERFACE acsim ${CMAKE_DL_LIBS})

  include(GNUInstallDirs)
  install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  if(ENABLE_ACLRT_LAUNCH)
    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    file(MAKE_DIRECTORY "${headers}")
    target_compile_options(${target} PRIVATE "--launch-headers=${headers}")
    target_include_directories(${target} INTERFACE "${headers}")
    install(DIRECTORY "${headers}" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    # Ninja compiles a library's users beside it, unless they have a source that must wait for it.
    set(stamp "${CMAKE_BINARY_DIR}/include/${target}_built.h")
    add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}" DEPENDS ${target} VERBATIM)
    target_sources(${target} INTERFACE "${stamp}")
  endif()
endfunction()

function(ascendc_fatbin_library target)
  message(FATAL_ERROR "ascendc_fatbin_library(${target}): acsim makes no device binaries; use ascendc_library")
endfunction()

function(ascendc_compile_definitions target scope)
  target_compile_definitions(${target} ${scope} ${ARGN})
endfunction()

# Host and device code are one compilation, so both get all the options.
function(ascendc_compile_options target scope)
  list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
  list(JOIN ARGN " " options)
  target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:ASC>:SHELL:${options}>")
endfunction()

function(ascendc_include_directories target scope)
  target_include_directories(${target} ${scope} ${ARGN})
endfunction()
