include("${CMAKE_CURRENT_LIST_DIR}/Toolkit.cmake")
set(CMAKE_ASC_COMPILER "${ACSIM_TOOLKIT}/bin/bisheng" CACHE FILEPATH "The Ascend C compiler")
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
mark_as_advanced(CMAKE_ASC_COMPILER CMAKE_AR CMAKE_RANLIB)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
  "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
