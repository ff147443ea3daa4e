pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
lw_folder(image USES x86 LINKS PkgConfig::elfutils z zstd)
