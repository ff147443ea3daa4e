lw_folder(log USES support runtime_headers)
