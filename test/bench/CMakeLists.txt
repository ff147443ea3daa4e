# The benchmarks and the long suites take too long for CI, so it only checks that they load.
find_program(LW_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS *.py ../real/*.py)
add_test(NAME scripts COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/load.py" ${scripts})
