lw_folder(support)
