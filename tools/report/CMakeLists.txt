lw_folder(report USES log misses sharing show)
