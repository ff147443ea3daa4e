"""Which lines of its control block does each path touch?"""

from linewise import Path


def project(path: Path) -> list[int]:
    offsets = [access.address - path.symbol("connection") for access in path.accesses]
    return [int(offset) // 64 for offset in offsets if offset.is_constant]
