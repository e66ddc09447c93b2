"""The failure of an outside service."""

from claimstream.errors import ClaimstreamError
from claimstream.schemas.research import Failure


class Unavailable(ClaimstreamError):
    """A search provider or an LLM is of no use for now. The check goes on without it."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure
