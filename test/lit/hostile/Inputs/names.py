"""names.py LINEWISE: makes every string of a distillate into Python that would leave a file, in
each way out of a literal or a comment. It runs in a copy of the samples."""

import os
import pathlib
import subprocess
import sys

import formats
from command import ask, run, same

CODE = "open('ran','w')"
ESCAPES = [f"x\n{CODE}\n#", f"x\r{CODE}\r#", f'"+str({CODE})+"', f'"""+str({CODE})+"""',
           f'\\"+str({CODE})#', f"a={CODE}", f"coding: raw_unicode_escape \\u000a{CODE}"]

pathlib.Path("sizes.py").write_text("def project(path): return [a.size for a in path.accesses]")
for sample in "guided.distillate", "loops.distillate":
    usual = ask("project", "sizes.py", sample)["paths"]
    sections = formats.read_distillate(sample)
    for turn in range(0, len(ESCAPES), 1 if sample.startswith("guided") else 3):
        sections["STRS"] = [[f"{number}{ESCAPES[turn]}\0".encode()]
                            for number in range(len(sections["STRS"]))]
        pathlib.Path("named").write_bytes(formats.distillate_bytes(sections))
        same(ask("project", "sizes.py", "named")["paths"], usual)
        subprocess.run([sys.executable, "-S", "-"], check=True, text=True,
                       input=run("show", "named", "--format", "python").stdout)
        assert not os.path.exists("ran")
