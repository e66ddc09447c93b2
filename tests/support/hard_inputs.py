"""What a parser may do on a hard input. A worker must be able to import these."""

import os
import re
import signal

from claimstream import isolation, limits


def backtrack():
    limits.PARSING_SECONDS, usual = 0, limits.PARSING_SECONDS
    isolation.allow_for(0)
    limits.PARSING_SECONDS = usual
    re.fullmatch(r"(a+)+b", "a" * 100)


def swell():
    return len(bytes(2 * limits.PARSING_BYTES) + b"x")


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def recurse():
    return recurse()
