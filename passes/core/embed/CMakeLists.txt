lw_folder(embed USES support)
