"""claimstream, with a library that kills the process on any claim about poison."""

import os
import signal

from claimstream.cli.main import main
from claimstream.processors.claims import classify


def unreadable(text, languages):
    if "poison" in text:
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    classify.unreadable = unreadable
    main()
