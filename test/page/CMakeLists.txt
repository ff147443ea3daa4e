# Each test_NAME.py is one ctest test, page.NAME. A page does not depend on LLVM's version, so only
# the default build starts a browser.
find_program(LW_PYTHON python3 HINTS /usr/bin REQUIRED) # the system's, which has Selenium
set(names names sources)
if(LW_LLVM_VERSION EQUAL 19)
  list(APPEND names browser)
endif()
foreach(name IN LISTS names)
  add_test(NAME page.${name} COMMAND "${LW_PYTHON}" -B -m unittest test_${name}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(page.${name} PROPERTIES LABELS page
                                               ENVIRONMENT "LINEWISE=$<TARGET_FILE:linewise>")
endforeach()
