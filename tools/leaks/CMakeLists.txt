lw_folder(leaks USES explore guide show solver verify x86)
