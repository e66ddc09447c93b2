"""Failures whose message is fit to show to a user as it is."""


class ClaimstreamError(Exception):
    """The root of every expected failure."""


class BadInput(ClaimstreamError):
    """A file, claim, address or setting cannot be used."""


class FetchError(ClaimstreamError):
    """A URL could not be downloaded."""


class Outage(ClaimstreamError):
    """The database or the broker is out of reach. No message is at fault, so work waits."""


class SetupError(ClaimstreamError):
    """A model or program cannot be installed or started. Work stops, and is kept."""
