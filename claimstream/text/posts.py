"""Turns the shorthand of a social-media post into words that search can use."""

import re

_LINK = re.compile(r"(?:https?://|pic\.twitter\.com/|www\.)\S+")
_TAG = re.compile(r"(?<!\w)[#@](\w+)")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def plain_words(text: str) -> str:
    """Remove links, and spell out tags: "#FloodRelief" becomes "Flood Relief"."""
    words = _TAG.sub(lambda tag: _JOINT.sub(" ", tag[1]), _LINK.sub(" ", text))
    return " ".join(words.split()) or text
