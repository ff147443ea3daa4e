# The library that instrumented programs link: every folder here, with libc and nothing else.
# It is shared, so that an executable and its libraries have one instance, and is never unloaded.
# The archive is for programs that are linked with -static.
file(GLOB sources CONFIGURE_DEPENDS */*.c */*.S)
list(FILTER sources EXCLUDE REGEX "/interpose\\.c$")
list(FILTER sources EXCLUDE REGEX "/guard/|/cache/front\\.c$")
add_library(runtime_objects OBJECT ${sources})
target_include_directories(runtime_objects PUBLIC . include)
target_compile_options(runtime_objects PUBLIC -O2 -fno-sanitize=all -fvisibility=hidden
                                              -ftls-model=initial-exec
                                              -gdwarf-4) # Valgrind 3.19 gives up on DWARF 5
if(LW_SANITIZE)
  target_compile_options(runtime_objects PUBLIC -fno-sanitize-coverage=inline-8bit-counters,pc-table)
endif()

# Instrumented code calls this with a convention that GCC lacks.
set(front "${CMAKE_CURRENT_BINARY_DIR}/front.o")
add_custom_command(OUTPUT "${front}" DEPENDS cache/front.c DEPFILE "${front}.d"
                   COMMAND "${LW_LLVM_BINDIR}/clang" -c "${CMAKE_CURRENT_SOURCE_DIR}/cache/front.c"
                           -o "${front}" -MD -MF "${front}.d" -I "${CMAKE_CURRENT_SOURCE_DIR}"
                           -I "${CMAKE_CURRENT_SOURCE_DIR}/include" -D_GNU_SOURCE -O2 -gdwarf-4 -fPIC
                           -fvisibility=hidden -ftls-model=initial-exec -Wall -Wextra
                           $<$<BOOL:${LW_WERROR}>:-Werror>
                   COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(front_object DEPENDS "${front}")
add_dependencies(runtime_objects front_object)
# Never built: it puts the file in compile_commands.json, for clang-tidy.
add_library(front_listed OBJECT EXCLUDE_FROM_ALL cache/front.c)
target_link_libraries(front_listed PRIVATE runtime_objects)

add_library(runtime SHARED hooks/interpose.c "${front}")
target_link_libraries(runtime PRIVATE runtime_objects)
set_target_properties(runtime PROPERTIES LINK_OPTIONS
                      "LINKER:-z,now,-z,nodelete,-z,defs,-Bsymbolic-functions")
add_library(runtime_static STATIC $<TARGET_OBJECTS:runtime_objects> "${front}")
set_target_properties(runtime runtime_static PROPERTIES OUTPUT_NAME linewise-rt LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/include" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include"
     SYMBOLIC)

# The checks that go into specialised programs.
set(guard "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/guard.bc")
add_custom_command(OUTPUT "${guard}" DEPENDS guard/guard.c
                   COMMAND "${LW_LLVM_BINDIR}/clang" -O2 -fPIC -Wall -Wextra -c
                           -emit-llvm "${CMAKE_CURRENT_SOURCE_DIR}/guard/guard.c" -o "${guard}")
add_custom_target(guard_bitcode DEPENDS "${guard}")
add_dependencies(runtime guard_bitcode)

# For the passes and the tools, which include the runtime's formats as "runtime/FOLDER/file.h".
set(root "${PROJECT_BINARY_DIR}/folders/runtime")
file(MAKE_DIRECTORY "${root}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/runtime" SYMBOLIC)
add_library(lw_runtime_headers INTERFACE)
target_include_directories(lw_runtime_headers INTERFACE "${root}")

# The tools share the cache model.
add_library(lw_cache STATIC cache/geometry.c cache/model.c cache/sift.c support/pages.c)
target_link_libraries(lw_cache PUBLIC lw_runtime_headers)
