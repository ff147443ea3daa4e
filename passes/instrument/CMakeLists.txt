lw_folder(instrument USES annotate ir runtime_headers)
