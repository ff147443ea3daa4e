# The module specialize.so. Like ir.so, it finds support, term and program in the executable.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lw_specialize_module MODULE ${sources} $<TARGET_OBJECTS:lw_specialize>
                                        $<TARGET_OBJECTS:lw_unfold> $<TARGET_OBJECTS:lw_prune>
                                        $<TARGET_OBJECTS:lw_ir> $<TARGET_OBJECTS:lw_bridge>)
set_target_properties(lw_specialize_module PROPERTIES OUTPUT_NAME specialize PREFIX "")
target_include_directories(lw_specialize_module PRIVATE
                           $<TARGET_PROPERTY:lw_unfold,INTERFACE_INCLUDE_DIRECTORIES>
                           $<TARGET_PROPERTY:lw_prune,INTERFACE_INCLUDE_DIRECTORIES>
                           $<TARGET_PROPERTY:lw_load,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(lw_specialize_module PRIVATE lw_llvm)
