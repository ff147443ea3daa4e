# lw_folder(NAME [PARTS subfolder...] [USES folder...] [LINKS library...])
#
# Makes the sources of the current folder the static library lw_NAME. Its headers are included as
# "NAME/file.h", and only by targets that use it: each folder has an include root of its own, so
# an include that goes against the architecture does not compile.
function(lw_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;USES;LINKS")
  list(TRANSFORM arg_PARTS APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp ${arg_PARTS})
  add_library(lw_${name} STATIC ${sources})

  set(root "${PROJECT_BINARY_DIR}/folders/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${name}" SYMBOLIC)
  target_include_directories(lw_${name} PUBLIC "${root}")

  list(TRANSFORM arg_USES PREPEND lw_)
  target_link_libraries(lw_${name} PUBLIC ${arg_USES} ${arg_LINKS})
  lw_unify(lw_${name})
endfunction()

# Makes one unit of a target's C++, since nearly all the time to compile or lint it goes on LLVM's
# headers. Clang's analyzer looks into included sources only if the unit's name has "UnifiedSource".
function(lw_unify target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP UnifiedSource)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# lw_embed(NAME OUTPUT file...)
#
# Lets the sources of lw_NAME include OUTPUT, which lists the bytes of the files.
function(lw_embed name output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS ARGN)
    file(READ ${file} digits HEX)
    string(APPEND all_digits "${digits}")
  endforeach()
  string(REGEX REPLACE ".." "0x\\0," bytes "${all_digits}")
  file(CONFIGURE OUTPUT ${output} CONTENT "${bytes}\n")
  target_include_directories(lw_${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(lw_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
