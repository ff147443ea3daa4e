lw_folder(bridge LINKS lw_llvm)
