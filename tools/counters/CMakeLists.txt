lw_folder(counters USES classify image log LINKS PkgConfig::elfutils Threads::Threads)
