"""Prints a bitcode file with its producer changed to LLVM 99."""

import re
import string
import sys

# The producer, such as LLVM19.1.7, is near the start in characters of six bits, at any bit.
ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"


def bits_of(text):
    return "".join(f"{ALPHABET.index(character):06b}"[::-1] for character in text)


with open(sys.argv[1], "rb") as file:
    bits = "".join(f"{byte:08b}"[::-1] for byte in file.read())
bits = re.sub(bits_of("LLVM") + ".{12}", bits_of("LLVM99"), bits, count=1)
sys.stdout.buffer.write(bytes(int(bits[at:at + 8][::-1], 2) for at in range(0, len(bits), 8)))
