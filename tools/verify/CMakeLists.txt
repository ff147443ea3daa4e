lw_folder(verify USES explore distillate show x86 LINKS Zydis::Zydis)
