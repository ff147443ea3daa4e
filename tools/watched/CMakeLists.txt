lw_folder(watched USES load log)
