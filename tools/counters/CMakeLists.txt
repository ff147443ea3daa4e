lw_folder(counters USES classify log LINKS PkgConfig::elfutils Threads::Threads)
