# A project in the current style, with a kernel library of each kind and a C++ host.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "")
find_package(ASC REQUIRED)
project(language LANGUAGES ASC CXX)

add_library(kernel SHARED kernel.cpp)
set_source_files_properties(kernel.cpp PROPERTIES LANGUAGE ASC)
add_library(launcher STATIC launcher.asc)
target_link_libraries(launcher PUBLIC kernel)
target_compile_options(launcher PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)

add_executable(program main.cpp)
target_include_directories(program PRIVATE "$ENV{ASCEND_HOME_PATH}/include")
target_link_libraries(program PRIVATE launcher tiling_api platform register ascendcl m dl)
