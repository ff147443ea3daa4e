add_library(lw_passes OBJECT passes.cpp)
target_compile_definitions(lw_passes INTERFACE LW_VERSION="${PROJECT_VERSION}")
target_link_libraries(lw_passes PUBLIC lw_annotate lw_instrument lw_specialize lw_watch)

# Makes the plugin FILE.so, which is loader.c, and the module FILE-llvmVERSION.so that it loads.
function(lw_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg FOR_CLANG FILE "SOURCES;LINKS")
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  add_library(${name}_module MODULE ${arg_SOURCES})
  lw_unify(${name}_module)
  set_target_properties(${name}_module PROPERTIES OUTPUT_NAME ${arg_FILE}-llvm${LW_LLVM_VERSION}
                        PREFIX "" LW_HAS_OTHER_LLVM ON LINK_DEPENDS "${exports}")
  target_link_libraries(${name}_module PRIVATE lw_passes ${arg_LINKS})
  target_link_options(${name}_module PRIVATE "LINKER:--version-script=${exports}")

  # ccache hashes only the file that the compiler is given, so that has to change with the module.
  add_custom_command(OUTPUT ${name}_digest.c DEPENDS ${name}_module digest.cmake VERBATIM
                     COMMAND "${CMAKE_COMMAND}" -DINPUT=$<TARGET_FILE:${name}_module>
                             -DOUTPUT=${name}_digest.c -P "${CMAKE_CURRENT_SOURCE_DIR}/digest.cmake")
  add_library(${name} MODULE loader.c)
  add_library(${name}_digest OBJECT ${name}_digest.c)
  set_target_properties(${name}_digest PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${arg_FILE} PREFIX "")
  target_link_libraries(${name} PRIVATE ${name}_digest lw_llvm_settings ${CMAKE_DL_LIBS})
  target_compile_definitions(${name} PRIVATE LW_MODULE="$<TARGET_FILE_NAME:${name}_module>"
                             LW_IS_FOR_CLANG=$<BOOL:${arg_FOR_CLANG}>)
endfunction()

# opt and lld cannot load an object that uses Clang's symbols, so there are two.
lw_plugin(pass_plugin FILE linewise-passes SOURCES opt.cpp)
lw_plugin(clang_plugin FILE linewise SOURCES clang.cpp keep.cpp options.cpp LINKS lw_callsite
          FOR_CLANG)

configure_file(specs.in "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/not-for-gcc/specs" @ONLY)
