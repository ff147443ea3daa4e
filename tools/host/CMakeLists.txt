lw_folder(host USES support LINKS lw_llvm_settings ${CMAKE_DL_LIBS} Threads::Threads)
