lw_folder(misses USES classify show watched cache)
