lw_folder(explore USES distillate host lift solver LINKS Threads::Threads)
