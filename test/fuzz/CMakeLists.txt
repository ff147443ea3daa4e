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

# A libFuzzer target for each of our own parsers. docs/security.md says how to run one for long.
# Each is given as many runs as take about a second.
set(names counters distillate embed guide log tree)
set(run_counts 3000 800 600 600 200 4000)

# The commands, without the executable's main().
get_target_property(sources linewise SOURCES)
list(FILTER sources INCLUDE REGEX "\\.c$")
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
get_target_property(libraries linewise LINK_LIBRARIES)
add_library(fuzz_support INTERFACE)
target_include_directories(fuzz_support INTERFACE "${PROJECT_SOURCE_DIR}/tools/cli")
target_compile_options(fuzz_support INTERFACE -Wno-missing-field-initializers)
target_link_libraries(fuzz_support INTERFACE ${libraries})

if(NOT LW_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  # Never built: it tells the linter how the targets are compiled.
  list(TRANSFORM names APPEND .c)
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL fuzz.c ${names})
  target_link_libraries(fuzz_sources PRIVATE fuzz_support)
  return()
endif()

add_library(fuzz_commands STATIC fuzz.c ${sources})
target_compile_definitions(fuzz_commands PRIVATE $<TARGET_PROPERTY:linewise,COMPILE_DEFINITIONS>)
target_link_libraries(fuzz_commands PUBLIC fuzz_support)

# Seeing what is compared helps with magic numbers and keywords, and is too slow for the rest.
foreach(folder classify counters embed guide log)
  target_compile_options(lw_${folder} PRIVATE -fsanitize-coverage=trace-cmp)
endforeach()

# How far a map probes depends on addresses, and would make each run differ from the last.
target_compile_options(lw_support PRIVATE -fno-sanitize-coverage=inline-8bit-counters,pc-table)

foreach(name runs IN ZIP_LISTS names run_counts)
  add_executable(fuzz_${name} ${name}.c)
  set_target_properties(fuzz_${name} PROPERTIES ENABLE_EXPORTS ON
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unit")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_commands)
  foreach(folder support term program lift embed) # for ir.so
    target_sources(fuzz_${name} PRIVATE $<TARGET_OBJECTS:lw_${folder}>)
  endforeach()
  add_dependencies(fuzz_${name} lw_ir_module)
  add_dependencies(unit_tests fuzz_${name})
  add_test(NAME fuzz.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:fuzz_${name}>
                                     -seed=1 -runs=${runs} -use_cmp=0 -entropic=0 -reload=0)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS unit)
endforeach()
