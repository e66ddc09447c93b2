"""Texts read with the real parser."""

from functools import cache

from claimstream.models.parser import SpacyParser
from claimstream.text import prose
from claimstream.text.parsed import ParsedClaim


@cache
def _parser():
    return SpacyParser(None)


def parse(sentences):
    return _parser().parse(sentences)


def parsed(text):
    return ParsedClaim(text, parse)


def read(text, today=None):
    return prose.read(text, parse, today)
