lw_folder(report USES counters log misses sampler sharing show)
