lw_folder(project USES distillate explore html solver)
