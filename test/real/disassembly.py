"""The functions of an executable, and which of them have a loop or an outside call.

Only binutils reads the code here, so the explorer has no say in what is asked of it.
"""

import collections
import re
import struct
from dataclasses import dataclass

from timing import output_of

INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(?:(?:notrack|bnd|lock|cs|data16) )*(\S+) *(.*)$", re.M)
STOPS = ("ret", "ud2", "hlt", "int3")
LOOP, OUTSIDE = "loop", "outside call"


@dataclass(frozen=True)
class Function:
    name: str  # as --function takes it
    start: int
    end: int


def functions(file):
    """One for each address. The cold part that GCC splits off is no function."""
    found, source = {}, None
    for line in output_of("readelf", "--syms", "--wide", file).split("'.symtab'")[1].splitlines():
        words = line.split()
        if len(words) == 8 and words[3] == "FILE":
            source = words[7]
        elif len(words) == 8 and words[3] == "FUNC" and words[6] != "UND":
            start = int(words[1], 16)
            found[start] = (words[7], source if words[4] == "LOCAL" else None, int(words[2], 0))
    uses = collections.Counter(name for name, _, _ in found.values())
    return [Function(f"{source}:{name}" if source and uses[name] > 1 else name, start, start + size)
            for start, (name, source, size) in sorted(found.items())]


class Flow:
    """Where control goes from each instruction. A call leads both into its callee and on, and a
    return nowhere, so a cycle is a loop or a recursion."""

    def __init__(self, file):
        self.image = file.read_bytes()  # constants are at their addresses in it
        listing = output_of("objdump", "--disassemble", "--no-show-raw-insn", "--section=.text",
                            file)
        code = [(int(address, 16), *rest) for address, *rest in INSTRUCTION.findall(listing)]
        self.named = {int(address, 16) for address in re.findall(r"# ([0-9a-f]+)", listing)}
        self.functions = functions(file)
        self.successors = {}
        numbers = {address: number for number, (address, _, _) in enumerate(code)}
        for function in self.functions:
            end = first = numbers[function.start]
            while end < len(code) and code[end][0] < function.end:
                end += 1
            self.add(code[first:end])

    def table(self, before):
        """The targets of a switch: `lea table,B; movslq (B,I,4),R; add B,R; jmp *R`."""
        bases = [match[1] for _, mnemonic, operands in before[-8:] if mnemonic == "movslq"
                 and (match := re.match(r"(?:0x0)?\((%\w+),%\w+,4\)", operands))]
        starts = [int(match[1], 16) for _, mnemonic, operands in before if mnemonic == "lea"
                  and bases and (match := re.search(rf"\(%rip\),{bases[-1]} +# (\w+)", operands))]
        if not starts:
            return [OUTSIDE]
        end = min((address for address in self.named if address > starts[-1]))
        entries = struct.unpack_from(f"<{(end - starts[-1]) // 4}i", self.image, starts[-1])
        return [starts[-1] + entry for entry in entries if entry < 0]

    def add(self, code):
        for number, (address, mnemonic, operands) in enumerate(code):
            targets = []
            if mnemonic == "jmp" and operands.startswith("*%"):
                targets = self.table(code[:number])
            elif mnemonic.startswith(("j", "call")):
                targets = [OUTSIDE if operands[0] == "*" else int(operands.split()[0], 16)]
            elif mnemonic.startswith("rep") and operands != "ret":
                targets = [address]
            if mnemonic not in ("jmp", *STOPS) and number + 1 < len(code):
                targets.append(code[number + 1][0])
            self.successors[address] = targets

    def traits_of(self, function):
        """Which of LOOP and OUTSIDE it can come to, be it in a callee."""
        found, on_path, done = set(), set(), set()
        pending = [(function.start, True)]
        while pending and len(found) < 2:
            address, is_entry = pending.pop()
            if not is_entry:
                on_path.remove(address)
                done.add(address)
            elif address in on_path:
                found.add(LOOP)
            elif address not in self.successors:
                found.add(OUTSIDE)
            elif address not in done:
                on_path.add(address)
                pending += [(address, False), *((to, True) for to in self.successors[address])]
        return found
