lw_folder(leaks USES explore guide html solver verify x86)
