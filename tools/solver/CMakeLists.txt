pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)
lw_folder(solver USES term LINKS PkgConfig::z3)
