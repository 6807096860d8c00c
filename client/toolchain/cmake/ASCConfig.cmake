# find_package(ASC) comes before project(), and makes ASC a language that project() can enable.
include("${CMAKE_CURRENT_LIST_DIR}/Toolkit.cmake")
list(APPEND CMAKE_MODULE_PATH "${ACSIM_CMAKE_DIR}")
include("${ACSIM_CMAKE_DIR}/Libraries.cmake")
