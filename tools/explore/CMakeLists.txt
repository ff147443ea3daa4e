lw_folder(explore PARTS follow loops memory
          USES distillate host lift runtime_headers solver LINKS Threads::Threads)
