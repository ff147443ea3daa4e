lw_folder(sweep USES report host)

# The reader of rules, to check one before any run.
target_sources(lw_sweep PRIVATE "${PROJECT_SOURCE_DIR}/runtime/hooks/rules.c")
