"""What every benchmark starts with. Importing it puts test/real on the path."""

import argparse
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "real"))


def parser_for(description):
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--linewise", type=lambda path: str(Path(path).resolve()),
                        default=str(TESTS.parent / "build/bin/linewise"))
    return parser
