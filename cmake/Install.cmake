# What `cmake --install` and CPack put where. The command finds its parts in ../lib/linewise, and no
# installed file names the prefix, so the whole can be moved. The build folder has the same layout.

set(built "${PROJECT_BINARY_DIR}")
set(templates "${CMAKE_CURRENT_LIST_DIR}/package")

install(TARGETS linewise DESTINATION bin)
install(TARGETS clang_plugin clang_plugin_module pass_plugin pass_plugin_module lw_ir_module
                lw_specialize_module runtime runtime_static DESTINATION lib/linewise)
install(FILES "${built}/lib/linewise/guard.bc" tools/train/simulator.tree DESTINATION lib/linewise)
install(DIRECTORY "${built}/lib/linewise/not-for-gcc" "${built}/lib/linewise/python" runtime/include
        DESTINATION lib/linewise PATTERN __pycache__ EXCLUDE)
install(DIRECTORY tools/train/programs/ DESTINATION lib/linewise/training)

# Where LLVM is private to a folder, the module that links it has to remember that folder.
find_library(LW_SYSTEM_LLVM_${LW_LLVM_VERSION} LLVM-${LW_LLVM_VERSION} NO_DEFAULT_PATH
             PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
if(NOT LW_SYSTEM_LLVM_${LW_LLVM_VERSION})
  set_target_properties(lw_specialize_module PROPERTIES INSTALL_RPATH "${LW_LLVM_LIBDIR}")
endif()

file(MAKE_DIRECTORY "${built}/include")
file(CREATE_LINK ../lib/linewise/include/linewise "${built}/include/linewise" SYMBOLIC)
install(FILES "${built}/include/linewise" DESTINATION include)

include(CMakePackageConfigHelpers)
configure_file("${templates}/LinewiseConfig.cmake.in" lib/cmake/Linewise/LinewiseConfig.cmake @ONLY)
write_basic_package_version_file(lib/cmake/Linewise/LinewiseConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

add_custom_command(
  OUTPUT "${built}/lib/pkgconfig/linewise.pc" DEPENDS linewise "${templates}/WritePkgConfig.cmake"
  COMMAND "${CMAKE_COMMAND}" -DLINEWISE=$<TARGET_FILE:linewise> -DVERSION=${PROJECT_VERSION}
          -DLLVM=${LW_LLVM_VERSION} -P "${templates}/WritePkgConfig.cmake"
  VERBATIM)
add_custom_target(pkg_config ALL DEPENDS "${built}/lib/pkgconfig/linewise.pc")
install(DIRECTORY "${built}/lib/cmake" "${built}/lib/pkgconfig" DESTINATION lib)

install(DIRECTORY "${built}/share" DESTINATION .)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/linewise)
install(DIRECTORY docs DESTINATION share/doc/linewise PATTERN __pycache__ EXCLUDE)
install(PROGRAMS docs/examples/demo DESTINATION share/doc/linewise/docs/examples)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME linewise)
set(CPACK_PACKAGE_FILE_NAME "linewise-${PROJECT_VERSION}-llvm${LW_LLVM_VERSION}-linux-x86_64")
if(NOT CPACK_PACKAGE_CONTACT) # whoever builds a package answers for it
  execute_process(COMMAND git config user.name OUTPUT_VARIABLE name
                  OUTPUT_STRIP_TRAILING_WHITESPACE WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  execute_process(COMMAND git config user.email OUTPUT_VARIABLE email
                  OUTPUT_STRIP_TRAILING_WHITESPACE WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(CPACK_PACKAGE_CONTACT "The Linewise authors")
  if(name AND email)
    set(CPACK_PACKAGE_CONTACT "${name} <${email}>")
  endif()
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tells which memory a C or C++ function touches")
set(CPACK_PACKAGE_DESCRIPTION "\
Linewise executes x86-64 code on unknown inputs, and lists every path with each
memory access as a symbolic address. From that it finds cache footprints,
wasteful structs and timing leaks. Its Clang plugin also counts cache misses,
finds false sharing, wraps call sites and evaluates code ahead of time.")
set(CPACK_PRE_BUILD_SCRIPTS "${templates}/FollowDebianPolicy.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LW_LLVM_VERSION}, python3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "lld-${LW_LLVM_VERSION}, llvm-${LW_LLVM_VERSION}, python3-sympy")
include(CPack)
