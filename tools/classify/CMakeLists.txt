pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
lw_folder(classify USES host show LINKS PkgConfig::jansson m)
