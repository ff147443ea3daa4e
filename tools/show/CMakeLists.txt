lw_folder(show USES distillate)

# It goes into every exported program.
lw_embed(show runtime.inc runtime.py)
