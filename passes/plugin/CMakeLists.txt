# opt and lld cannot load an object that uses Clang's symbols, so there are two.
add_library(lw_passes OBJECT passes.cpp)
target_compile_definitions(lw_passes INTERFACE LW_VERSION="${PROJECT_VERSION}")
target_link_libraries(lw_passes PUBLIC lw_annotate lw_instrument lw_specialize lw_watch)

add_library(pass_plugin MODULE opt.cpp)
set_target_properties(pass_plugin PROPERTIES OUTPUT_NAME linewise-passes)

add_library(clang_plugin MODULE clang.cpp keep.cpp options.cpp)
set_target_properties(clang_plugin PROPERTIES OUTPUT_NAME linewise)
target_link_libraries(clang_plugin PRIVATE lw_callsite)

# With a libLLVM of its own, a plugin would crash a host of another version as it loads.
foreach(plugin pass_plugin clang_plugin)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LW_HAS_OTHER_LLVM ON
                        LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_libraries(${plugin} PRIVATE lw_passes)
  target_link_options(${plugin} PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endforeach()
