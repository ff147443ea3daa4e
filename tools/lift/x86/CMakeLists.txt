find_package(zydis 4 REQUIRED GLOBAL)
lw_folder(x86 USES lift LINKS Zydis::Zydis)
