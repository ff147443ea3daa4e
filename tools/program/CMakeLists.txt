lw_folder(program USES term)
