lw_folder(explore USES distillate host lift runtime_headers solver LINKS Threads::Threads)
