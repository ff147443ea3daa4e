lw_folder(diff USES project LINKS m)
