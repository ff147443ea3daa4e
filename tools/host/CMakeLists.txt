lw_folder(host USES support LINKS ${CMAKE_DL_LIBS} Threads::Threads)
