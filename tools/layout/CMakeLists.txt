lw_folder(layout USES project)
