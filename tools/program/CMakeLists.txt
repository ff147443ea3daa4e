lw_folder(program USES term LINKS iberty)
