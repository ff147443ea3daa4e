lw_folder(show USES distillate)
