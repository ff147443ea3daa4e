lw_folder(sharing USES show watched)
