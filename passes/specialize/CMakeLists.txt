lw_folder(specialize USES ir)

# The evaluator's files call each other all the time, which must not go through a table.
target_compile_options(lw_specialize PRIVATE -fvisibility=hidden)
