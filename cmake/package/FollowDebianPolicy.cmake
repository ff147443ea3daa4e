# CPack runs this on the staged files. A .deb has compressed man pages, a changelog and a copyright
# file in Debian's forms, and its own folders for zsh and pkg-config.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(share "${prefix}/share")
set(doc "${share}/doc/linewise")

file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${prefix}/lib/pkgconfig" "${share}/pkgconfig")

file(READ "${doc}/LICENSE" licence)
string(REGEX MATCH "-+ LLVM Exceptions.*" exception "${licence}")
string(TIMESTAMP year %Y UTC)
file(REMOVE "${doc}/LICENSE")
file(WRITE "${doc}/copyright" "\
Copyright (C) ${year} the Linewise authors

Linewise is under the Apache License, Version 2.0, which is in
/usr/share/common-licenses/Apache-2.0, with these exceptions.

${exception}")

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${doc}/changelog" "\
linewise (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * See CHANGELOG.md.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")

file(CHMOD "${doc}/copyright" "${doc}/changelog"
     PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
file(GLOB pages "${share}/man/man1/*.1")
execute_process(COMMAND gzip -9n ${pages} "${doc}/changelog" COMMAND_ERROR_IS_FATAL ANY)

# CPACK_DEBIAN_PACKAGE_SHLIBDEPS would take the plugins for public libraries, and add scripts that
# run ldconfig.
file(GLOB binaries "${prefix}/bin/*" "${prefix}/lib/linewise/*.so")
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O ${binaries}
                WORKING_DIRECTORY "${CPACK_TOPLEVEL_DIRECTORY}" OUTPUT_VARIABLE libraries
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaint)
if(NOT libraries)
  message(FATAL_ERROR "A .deb needs dpkg-shlibdeps, from dpkg-dev, to succeed. ${complaint}")
endif()
string(REPLACE "shlibs:Depends=" ", " libraries "${libraries}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${libraries}")
