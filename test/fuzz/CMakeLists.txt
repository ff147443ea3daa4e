# Damages ELF files at random and loads them. For a long run, give the program more rounds:
# build/unit/fuzz_image ROUNDS FILE...
set(clang "${LW_LLVM_BINDIR}/clang")
set(seed "${CMAKE_CURRENT_SOURCE_DIR}/Inputs/seed.c")
set(seeds clang.o gcc.o seed.a seed.so stripped.so executable)
add_custom_command(
  OUTPUT ${seeds} DEPENDS "${seed}"
  COMMAND "${clang}" -O2 -g -fcommon -c "${seed}" -o clang.o
  COMMAND gcc -O2 -gdwarf-4 -fPIC -c "${seed}" -o gcc.o
  COMMAND "${CMAKE_AR}" rcs seed.a clang.o
  COMMAND gcc -O2 -g -fPIC -shared -nostdlib -Wl,-z,noseparate-code "${seed}" -o seed.so
  COMMAND "${CMAKE_STRIP}" seed.so -o stripped.so
  COMMAND gcc -O1 -g -gz -fno-pic -no-pie -nostartfiles -Wl,-e,entry,-z,noseparate-code "${seed}"
          -o executable)

add_executable(fuzz_image image.c ${seeds})
set_target_properties(fuzz_image PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unit")
set_source_files_properties(${seeds} PROPERTIES HEADER_FILE_ONLY ON)
target_link_libraries(fuzz_image PRIVATE lw_image)
add_dependencies(unit_tests fuzz_image)
add_test(NAME fuzz.image COMMAND fuzz_image 400 ${seeds})
set_tests_properties(fuzz.image PROPERTIES LABELS unit)
