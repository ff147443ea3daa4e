"""A projector for the benchmarks: how many lines of its first pointer's struct a path touches."""


def project(path):
    offsets = [access.address - path.symbol("f") for access in path.accesses]
    return len({offset // 64 for offset in offsets if offset.is_constant})
