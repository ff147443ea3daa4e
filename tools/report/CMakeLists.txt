lw_folder(report USES log show)
