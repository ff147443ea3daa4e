lw_folder(project USES distillate explore show solver)
