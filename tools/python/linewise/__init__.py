"""What a script for `linewise project` works with. It defines

    def project(path: linewise.Path) -> object: ...

which is called for each path, and may define

    def summarize(results: list[tuple[linewise.Path, Any]]) -> object: ...

which is then called once. docs/project.md has examples.
"""

from .path import Access, Instruction, Loop, Path
from .term import Term, Undecided, UnknownSymbol

__all__ = ["Access", "Instruction", "Loop", "Path", "Term", "Undecided", "UnknownSymbol"]
