# Where the toolkit is. Projects reach these files through links, so paths start from the real folder.
get_filename_component(ACSIM_CMAKE_DIR "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(ACSIM_CMAKE_DIR "${ACSIM_CMAKE_DIR}" DIRECTORY)
get_filename_component(ACSIM_TOOLKIT "${ACSIM_CMAKE_DIR}" DIRECTORY)
if(NOT ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${ACSIM_TOOLKIT}")
endif()
set(ASCEND_CANN_PACKAGE_LINUX_PATH "${ACSIM_TOOLKIT}")

# Functions run in their caller's scope, which may not see the variables above.
set_property(GLOBAL PROPERTY ACSIM_TOOLKIT "${ACSIM_TOOLKIT}")
