lw_folder(report USES counters log misses sharing show)
