"""Failures whose message is fit to show to a user as it is."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from claimstream.addresses import without_credentials


class ClaimstreamError(Exception):
    """The root of every expected failure."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_credentials(message))


class BadInput(ClaimstreamError):
    """A file, claim, address or setting cannot be used."""


class Conflict(BadInput):
    """A request was made on a state of things that no longer holds, or does not yet."""


class NotSignedIn(ClaimstreamError):
    """The caller has not shown who they are."""


class Forbidden(ClaimstreamError):
    """The caller is known, and may not do this."""


class OverQuota(ClaimstreamError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class FetchError(ClaimstreamError):
    """A URL could not be downloaded."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None):
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class TimedOut(FetchError):
    """It was not over in the time allowed."""


class Outage(ClaimstreamError):
    """The database or the broker is out of reach. No message is at fault, so work waits."""


class QueryTooCostly(Outage):
    """The database gave up on one statement. It may do so each time, so a task does not wait."""


class SetupError(ClaimstreamError):
    """A model or program cannot be installed or started. Work stops, and is kept."""


class ModelDown(SetupError):
    """A model cannot be loaded. A check goes on without it where it can."""

    def __init__(self, message: str, role: str) -> None:
        super().__init__(message)
        self.role = role


def first_line(error: Exception) -> str:
    return without_credentials(str(error).strip().partition("\n")[0])


def require_known(names: Iterable[str], known: Collection[str], noun: str) -> None:
    if unknown := set(names) - set(known):
        raise BadInput(f"there is no {noun} {min(unknown)}: choose from {', '.join(known)}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write a file or folder that a user chose into BadInput."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot write to {path}: {error.strerror}") from None
