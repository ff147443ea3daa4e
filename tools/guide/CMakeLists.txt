lw_folder(guide USES host program)
