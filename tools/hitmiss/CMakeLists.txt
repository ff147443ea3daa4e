lw_folder(hitmiss USES cache project LINKS m)
