# The manual's examples. For one page: python3 test/docs/run.py docs/PAGE.md
find_program(LW_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME docs COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/run.py"
                           --build "${PROJECT_BINARY_DIR}" --llvm ${LW_LLVM_VERSION})
