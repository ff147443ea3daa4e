# Writes a .pc file for each usual way to build, from what `linewise flags` prints. It takes
# LINEWISE, the command in the build folder; VERSION; and LLVM, the major version.
file(REAL_PATH "${LINEWISE}" prefix)
cmake_path(GET prefix PARENT_PATH prefix)
cmake_path(GET prefix PARENT_PATH prefix)

function(ask_flags result)
  execute_process(COMMAND "${LINEWISE}" flags --format=json ${ARGN} OUTPUT_VARIABLE json
                  COMMAND_ERROR_IS_FATAL ANY)
  string(JSON count LENGTH "${json}" flags)
  set(flags "")
  while(count)
    math(EXPR count "${count} - 1")
    string(JSON flag GET "${json}" flags ${count})
    string(REPLACE "${prefix}/lib/linewise" "\${libdir}" flag "${flag}")
    string(PREPEND flags " ${flag}")
  endwhile()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(write_package name option)
  ask_flags(cflags ${option})
  ask_flags(libs ${option} --link)
  file(WRITE "${prefix}/lib/pkgconfig/${name}.pc" "\
prefix=\${pcfiledir}/../..
libdir=\${prefix}/lib/linewise
compiler=clang-${LLVM}

Name: ${name}
Description: The plugin of Linewise for Clang ${LLVM}, as by `linewise flags ${option}`
Version: ${VERSION}
Cflags: -I\${libdir}/include${cflags}
Libs:${libs}
")
endfunction()

foreach(mode record cache sharing)
  write_package(linewise-${mode} --mode=${mode})
endforeach()
write_package(linewise-alloc --with=alloc)
write_package(linewise --mode=annotate)
