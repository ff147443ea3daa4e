lw_folder(annotate USES ir embed)
