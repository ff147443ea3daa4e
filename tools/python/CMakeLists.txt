lw_folder(python USES project)

# The module that users' scripts import goes beside the other parts that the command loads.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.py py.typed)
foreach(file IN LISTS files)
  configure_file(${file} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/${file}" COPYONLY)
endforeach()
