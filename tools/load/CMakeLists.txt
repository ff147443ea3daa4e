pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
lw_folder(load USES image embed host LINKS PkgConfig::jansson lw_llvm_settings)
