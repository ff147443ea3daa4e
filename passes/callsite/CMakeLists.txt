lw_folder(callsite LINKS lw_llvm)
