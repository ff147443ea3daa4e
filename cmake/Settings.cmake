# Language levels, warnings and output folders for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/linewise")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -fno-semantic-interposition)

option(LW_WERROR "Treat warnings as errors" OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LW_WERROR})

option(LW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(LW_SANITIZE)
  # Not the C++: under ASan, LLVM's headers poison memory that a plain libLLVM never unpoisons.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-O1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
  # What guides the fuzzers in test/fuzz.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize-coverage=inline-8bit-counters,pc-table>")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
