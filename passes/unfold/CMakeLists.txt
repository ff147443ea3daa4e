lw_folder(unfold USES specialize runtime_headers)
