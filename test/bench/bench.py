"""What every benchmark starts with. Importing it puts test/real on the path."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "real"))

from parsers import parser_for, parser_with_clang  # noqa: E402

__all__ = ["TESTS", "parser_for", "parser_with_clang"]
