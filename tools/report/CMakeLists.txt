lw_folder(report USES counters html log misses sampler sharing)
