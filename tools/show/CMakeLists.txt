lw_folder(show USES distillate)

# runtime.py goes into every exported program. python.c includes it as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime.py)
file(READ runtime.py runtime HEX)
string(REGEX REPLACE ".." "0x\\0," runtime "${runtime}")
file(CONFIGURE OUTPUT runtime.inc CONTENT "${runtime}\n")
target_include_directories(lw_show PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
