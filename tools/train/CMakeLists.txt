lw_folder(train USES counters misses)

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/programs" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/training"
     SYMBOLIC)
configure_file(simulator.tree "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}" COPYONLY)
