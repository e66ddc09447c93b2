"""When a process looks for garbage."""

import gc
import threading

START_SECONDS = 30


def put_off(seconds: float = START_SECONDS) -> None:
    """By default, a fifth of a start goes on looking for garbage among new modules.

    It is only for a while, because a closed connection is freed by nothing else.
    """
    resume = threading.Timer(seconds, gc.set_threshold, gc.get_threshold())
    resume.daemon = True
    gc.set_threshold(50_000, 20, 20)
    resume.start()


def exempt_what_is_loaded() -> None:
    """Modules and models stay for good, and a look through them stops every stream for a second."""
    gc.freeze()
