# A sample of each suite of real code is a ctest test, real.SUITE. The target real-full runs it all.
find_program(LW_PYTHON python3 HINTS /usr/bin REQUIRED)
set(run "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --linewise $<TARGET_FILE:linewise>
        --clang "${LW_LLVM_BINDIR}/clang" --work "${CMAKE_CURRENT_BINARY_DIR}/work")

foreach(suite explore openssl lwip zlib csmith tangle)
  add_test(NAME real.${suite} COMMAND ${run} --jobs 1 ${suite})
  set_tests_properties(real.${suite} PROPERTIES LABELS real)
endforeach()
add_test(NAME real.allocations
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/allocations.py" zlib
                 --linewise $<TARGET_FILE:linewise> --optimisation=-O0)
set_tests_properties(real.allocations PROPERTIES LABELS real)
add_test(NAME real.builds
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/builds.py" zlib --mode=cache
                 --linewise $<TARGET_FILE:linewise> --optimisation=-O0)
set_tests_properties(real.builds PROPERTIES LABELS real)
add_test(NAME real.lwip-snapshot
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/lwip.py" --connections 10
                 --linewise $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang"
                 --work "${CMAKE_CURRENT_BINARY_DIR}/lwip")
set_tests_properties(real.lwip-snapshot PROPERTIES LABELS real)
add_test(NAME real.record COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/record.py" lwip
                                  --levels=-O0 --linewise $<TARGET_FILE:linewise>)
set_tests_properties(real.record PROPERTIES LABELS real)
add_test(NAME real.hash-tables
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/hash_tables.py" uthash_lookup uthash_insert
                 --linewise $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang"
                 --work "${CMAKE_CURRENT_BINARY_DIR}/hash-tables")
set_tests_properties(real.hash-tables PROPERTIES LABELS real)
add_custom_target(real-full COMMAND ${run} --full USES_TERMINAL)

add_executable(corrupt corrupt.c)
target_link_libraries(corrupt PRIVATE lw_distillate)
set_target_properties(corrupt PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(leaks "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/leaks.py" --linewise $<TARGET_FILE:linewise>
          --clang "${LW_LLVM_BINDIR}/clang" --work "${CMAKE_CURRENT_BINARY_DIR}/leaks")
add_test(NAME real.leaks COMMAND ${leaks})
set_tests_properties(real.leaks PROPERTIES LABELS real)
add_custom_target(real-leaks COMMAND ${leaks} --full USES_TERMINAL)

add_test(NAME real.specialize
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/specialize_csmith.py"
                 --linewise $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang")
add_test(NAME real.prune
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/specialize_csmith.py" --prune
                 --count 12 --linewise $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang")
add_test(NAME real.setting
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/setting.py"
                 --linewise $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang")
set_tests_properties(real.specialize real.prune real.setting PROPERTIES LABELS real)

add_test(NAME real.leaks_random
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/leaks_random.py" --linewise
                 $<TARGET_FILE:linewise> --clang "${LW_LLVM_BINDIR}/clang"
                 --work "${CMAKE_CURRENT_BINARY_DIR}/leaks_random")
set_tests_properties(real.leaks_random PROPERTIES LABELS real)

add_test(NAME real.install COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/install.py"
                                   --build "${PROJECT_BINARY_DIR}" --clang "${LW_LLVM_BINDIR}/clang")
set_tests_properties(real.install PROPERTIES LABELS real)

add_test(NAME real.survey
         COMMAND "${LW_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/survey.py" zlib lua --build debian
                 --sample 8 --jobs 1 --linewise $<TARGET_FILE:linewise>
                 --clang "${LW_LLVM_BINDIR}/clang" --work "${CMAKE_CURRENT_BINARY_DIR}/survey")
set_tests_properties(real.survey PROPERTIES LABELS real)
