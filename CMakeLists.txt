cmake_minimum_required(VERSION 3.25)
project(Linewise VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Settings)
include(Llvm)
include(Folders)

add_subdirectory(runtime)
add_subdirectory(passes)
add_subdirectory(tools)
include(Install)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
