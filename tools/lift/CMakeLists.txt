lw_folder(lift USES program)
lw_subfolders()
