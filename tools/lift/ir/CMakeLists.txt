# The module ir.so. It finds support, term, program and lift in the executable that loads it, so it
# takes only their headers.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lw_ir_module MODULE ${sources} $<TARGET_OBJECTS:lw_ir>)
set_target_properties(lw_ir_module PROPERTIES OUTPUT_NAME ir PREFIX "" LW_HAS_OTHER_LLVM ON)
target_include_directories(lw_ir_module PRIVATE
                           $<TARGET_PROPERTY:lw_ir,INTERFACE_INCLUDE_DIRECTORIES>
                           $<TARGET_PROPERTY:lw_lift,INTERFACE_INCLUDE_DIRECTORIES>)
# Loading all of libLLVM would take longer than most functions take to explore.
target_link_libraries(lw_ir_module PRIVATE lw_bridge lw_llvm_reader)
