lw_folder(project USES distillate show solver)
