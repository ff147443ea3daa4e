lw_folder(misses USES show watched cache)
