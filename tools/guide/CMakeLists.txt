lw_folder(guide USES program)
