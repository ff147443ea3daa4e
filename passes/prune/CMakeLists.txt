lw_folder(prune USES specialize)

target_compile_options(lw_prune PRIVATE -fvisibility=hidden)
