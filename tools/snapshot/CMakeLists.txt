lw_folder(snapshot USES load explore x86)
