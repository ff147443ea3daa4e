lw_folder(log USES support host runtime_headers)
