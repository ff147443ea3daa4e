lw_folder(sampler USES counters sharing x86 LINKS PkgConfig::elfutils)
