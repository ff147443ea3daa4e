lw_subfolders()
