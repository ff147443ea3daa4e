# What the tests labelled "unit" need: all that a build with sanitizers makes.
add_custom_target(unit_tests)

lw_subfolders()
