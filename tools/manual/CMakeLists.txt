# A program for the build alone. It makes the man pages and the completions from --help.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(write_manual ${sources})
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(write_manual PRIVATE LW_VERSION="${PROJECT_VERSION}")
target_link_libraries(write_manual PRIVATE lw_host)

set(share "${PROJECT_BINARY_DIR}/share")
set(man "${share}/man/man1")
set(bash "${share}/bash-completion/completions")
set(zsh "${share}/zsh/site-functions")
add_custom_command(
  OUTPUT "${man}/linewise.1" "${bash}/linewise" "${zsh}/_linewise"
  DEPENDS linewise write_manual common.1 linewise.bash linewise.zsh
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${man}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${man}" "${bash}" "${zsh}"
  COMMAND write_manual $<TARGET_FILE:linewise> "${CMAKE_CURRENT_SOURCE_DIR}" "${man}"
          "${bash}/linewise" "${zsh}/_linewise"
  VERBATIM)
add_custom_target(manual ALL DEPENDS "${man}/linewise.1")
