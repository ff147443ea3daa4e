lw_folder(watch USES instrument)
