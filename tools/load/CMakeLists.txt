pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
lw_folder(load USES image embed host runtime_headers LINKS PkgConfig::jansson lw_llvm_settings)

# Only for specialize/report.h, which needs no LLVM.
target_include_directories(lw_load PUBLIC "${PROJECT_BINARY_DIR}/folders/specialize")
