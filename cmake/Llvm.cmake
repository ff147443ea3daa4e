# Finds the LLVM that the plugin is built for, and defines:
#   LW_LLVM_BINDIR    the folder with that LLVM's clang, opt and FileCheck
#   LW_LLVM_LIBDIR    the folder with its libraries
#   lw_llvm           the headers of LLVM and Clang, and libLLVM unless the target that is being
#                     linked has the property LW_HAS_OTHER_LLVM
#   lw_llvm_reader    archives with the part of LLVM that reads IR, for such a target
#   lw_llvm_settings  the macros LW_LLVM_VERSION, LW_LLVM_BINDIR and LW_CLANG_NAME

set(LW_LLVM_VERSION 19 CACHE STRING "The major version of LLVM and Clang: 19 or 22")

find_program(LW_LLVM_CONFIG_${LW_LLVM_VERSION} NAMES llvm-config-${LW_LLVM_VERSION} llvm-config
             REQUIRED)
execute_process(
  COMMAND "${LW_LLVM_CONFIG_${LW_LLVM_VERSION}}" --version --bindir --includedir --libdir --libs
  OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers version LW_LLVM_BINDIR includedir LW_LLVM_LIBDIR libraries)
if(NOT version MATCHES "^${LW_LLVM_VERSION}\\.")
  message(FATAL_ERROR "${LW_LLVM_CONFIG_${LW_LLVM_VERSION}} is LLVM ${version}, not "
                      "${LW_LLVM_VERSION}. Set LW_LLVM_VERSION or LW_LLVM_CONFIG_${LW_LLVM_VERSION}.")
endif()

add_library(lw_llvm_settings INTERFACE)
target_compile_definitions(lw_llvm_settings INTERFACE LW_LLVM_VERSION=${LW_LLVM_VERSION}
                                                      LW_LLVM_BINDIR="${LW_LLVM_BINDIR}"
                                                      LW_CLANG_NAME="clang-${LW_LLVM_VERSION}")

add_library(lw_llvm INTERFACE)
target_include_directories(lw_llvm SYSTEM INTERFACE "${includedir}")
target_compile_options(lw_llvm INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_directories(lw_llvm INTERFACE "${LW_LLVM_LIBDIR}")
separate_arguments(libraries UNIX_COMMAND "${libraries}")
target_link_libraries(lw_llvm INTERFACE
                      "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:LW_HAS_OTHER_LLVM>>>:${libraries}>")

execute_process(
  COMMAND "${LW_LLVM_CONFIG_${LW_LLVM_VERSION}}" --link-static --libs irreader target transformutils
  OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives UNIX_COMMAND "${archives}")
add_library(lw_llvm_reader INTERFACE)
target_link_libraries(lw_llvm_reader INTERFACE ${archives} z zstd)
target_link_options(lw_llvm_reader INTERFACE "LINKER:--exclude-libs,ALL,--gc-sections,--as-needed")
