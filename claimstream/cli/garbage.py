"""Tunes Python's garbage collector, for a quicker start and fewer pauses."""

import gc
import threading

START_SECONDS = 30


def defer_collection(seconds: float = START_SECONDS) -> None:
    """Collect garbage rarely for the next `seconds`.

    By default, a fifth of the start-up time goes on scanning newly imported modules. The usual
    thresholds return afterwards, because only the collector frees a closed connection.
    """
    resume = threading.Timer(seconds, gc.set_threshold, gc.get_threshold())
    resume.daemon = True
    gc.set_threshold(50_000, 20, 20)
    resume.start()


def exempt_what_is_loaded() -> None:
    """Keep the collector from scanning the objects that exist now.

    Modules and models are never freed, and a scan of them stops every stream for a second.
    """
    gc.freeze()
