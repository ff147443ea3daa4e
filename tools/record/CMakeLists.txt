lw_folder(record USES log load explore)
