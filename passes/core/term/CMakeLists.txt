lw_folder(term USES support LINKS m)
