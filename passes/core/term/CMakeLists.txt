lw_folder(term USES support LINKS m)

# An ill-formed term would give a wrong result instead of a crash, so every build checks for one.
target_compile_options(lw_term PRIVATE -UNDEBUG)
