# Each folder here is one ctest test, lit.FOLDER. For a single file, run
# build/test/lit/lit -v test/lit/FOLDER/FILE.
find_program(LW_PYTHON python3 HINTS /usr/bin REQUIRED) # the system's, which has psutil
find_file(LW_LIT_${LW_LLVM_VERSION} NAMES lit.py lit
          HINTS "${LW_LLVM_BINDIR}" "${LW_LLVM_BINDIR}/../build/utils/lit" NO_DEFAULT_PATH REQUIRED)
set(lit "${LW_LIT_${LW_LLVM_VERSION}}")
configure_file(lit.in lit @ONLY)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(folder IN LISTS entries)
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" AND NOT folder MATCHES "^(Inputs|__.*)$")
    add_test(NAME lit.${folder} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/lit" -sv --no-progress-bar
                                        "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
    set_tests_properties(lit.${folder} PROPERTIES LABELS lit)
  endif()
endforeach()
