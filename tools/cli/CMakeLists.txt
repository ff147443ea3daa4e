file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(linewise ${sources})
target_compile_definitions(linewise PRIVATE LW_VERSION="${PROJECT_VERSION}")
target_link_libraries(linewise PRIVATE lw_llvm_settings)
target_link_libraries(linewise PRIVATE lw_leaks)
add_dependencies(linewise clang_plugin pass_plugin runtime runtime_static)

target_link_libraries(linewise PRIVATE lw_hitmiss lw_layout lw_diff lw_python)
target_link_libraries(linewise PRIVATE lw_train lw_doctor)

# LLVM must not come in through these: it is behind a module.
foreach(folder cache host log record image load distillate show explore solver guide project verify
               report sweep snapshot)
  target_link_libraries(linewise PRIVATE $<TARGET_NAME_IF_EXISTS:lw_${folder}>)
endforeach()

# The modules find these folders in the executable, so all of each goes in, used here or not.
set_target_properties(linewise PROPERTIES ENABLE_EXPORTS ON)
foreach(folder support term program lift embed)
  target_sources(linewise PRIVATE $<TARGET_OBJECTS:lw_${folder}>)
  target_link_libraries(linewise PRIVATE lw_${folder})
endforeach()
