"""Texts read with the real parser."""

from functools import cache

from claimstream.models.parser import SpacyParser
from claimstream.text import prose


@cache
def _parser():
    return SpacyParser(None)


def read(text, today=None):
    return prose.read(text, _parser().parse, today)
