"""The options that the scripts here and in test/bench have in common."""

import argparse
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


def absolute(path):
    return Path(path).resolve()


def parser_for(description, **more):
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter, **more)
    parser.add_argument("--linewise", type=lambda path: str(absolute(path)),
                        default=str(BUILD / "bin/linewise"))
    return parser


def parser_with_clang(description):
    parser = parser_for(description)
    parser.add_argument("--clang", default="clang-19")
    return parser
