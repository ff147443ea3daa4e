lw_folder(distillate USES host program)
