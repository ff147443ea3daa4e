lw_folder(html USES show)

# The page's policy names its script and its style sheet by their hashes, and allows nothing else.
function(embed_with_hash name)
  lw_embed(html ${name}.inc ${ARGN})
  set(whole "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(APPEND whole "${text}")
  endforeach()
  string(SHA256 hash "${whole}")
  string(REGEX REPLACE ".." "0x\\0," hash "${hash}")
  file(CONFIGURE OUTPUT ${name}_hash.inc CONTENT "${hash}\n")
endfunction()

set(scripts dom table listing source tree paths map chart projectors findings run main)
list(TRANSFORM scripts REPLACE ".+" "script/\\0.js")
embed_with_hash(script ${scripts})
embed_with_hash(style style.css)
