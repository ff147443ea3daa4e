"""Loads each script that is named, without running its main, and fails if one cannot be loaded."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.exit(any([subprocess.call([sys.executable, "-B", "-c", f"import {script.stem}"],
                                  cwd=script.parent) for script in map(Path, sys.argv[1:])]))
