lw_folder(ir USES term bridge)
