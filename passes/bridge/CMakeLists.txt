lw_folder(bridge USES support LINKS lw_llvm)
