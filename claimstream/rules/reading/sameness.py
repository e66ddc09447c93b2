"""Whether two details, in sentences about one thing, are the same or really differ."""

from dataclasses import replace

from rapidfuzz.distance import OSA

from claimstream.text.details import Detail
from claimstream.text.names import is_country, is_respelling, same_name
from claimstream.text.numbers.figures import Agreement, agreement
from claimstream.text.words import stem

LONG_FIGURE = 5
"""Figures with this many significant digits are not one digit apart by chance."""
SHORTEST_LONE_NAME = 5
"""Shorter names of one word, such as "Iran" and "Iraq", are a letter apart by chance."""


def is_alike(claimed: Detail, stated: Detail) -> bool:
    """Whether one detail could stand for the other. The parser sorts names too badly to ask it."""
    return claimed.kind == stated.kind and (claimed.sort == stated.sort or claimed.kind == "name")


def is_misspelled(claimed: Detail, stated: Detail) -> bool:
    """Whether two people's full names, or two long figures, differ by just a letter or a digit."""
    if claimed.figure and stated.figure and claimed.kind == "figure":
        ours, theirs = (
            f"{one.value or 0:.2f}".replace(".", "") for one in (claimed.figure, stated.figure)
        )
        is_long = min(len(ours.strip("0")), len(theirs.strip("0"))) >= LONG_FIGURE
        return is_long and OSA.distance(ours, theirs) == 1 and compare(claimed, stated) == "differs"
    if "person" not in (claimed.sort, stated.sort) or not 1 < len(claimed.key) == len(stated.key):
        return False
    changed = [pair for pair in zip(claimed.key, stated.key, strict=True) if pair[0] != pair[1]]
    return len(changed) == 1 and is_respelling(*changed[0])


def other_spelling(claimed: Detail, stated: Detail) -> str | None:
    """Return the word of the stated name that is a letter from the claimed name's, or two in a
    person's full name, if that is all that parts them.

    Places and bodies have many sound-alike spellings, and adjectives. A person has one.
    """
    shared = min(len(claimed.key), len(stated.key))
    ends = zip(claimed.key[-shared:], stated.key[-shared:], strict=True)
    changed = [(ours, theirs) for ours, theirs in ends if ours != theirs]
    if len(changed) != 1:
        return None
    if OSA.distance(*changed[0]) != 1:
        last = (
            replace(claimed, key=claimed.key[-shared:]),
            replace(stated, key=stated.key[-shared:]),
        )
        return changed[0][1] if is_misspelled(*last) else None
    ours, theirs = changed[0]
    is_telling = shared > 1 or min(len(ours), len(theirs)) >= SHORTEST_LONE_NAME
    is_a_form = stem(ours) == stem(theirs) or is_country(ours) or not (ours + theirs).isalpha()
    is_person = "person" in (claimed.sort, stated.sort)
    is_derived = ours.startswith(theirs) or theirs.startswith(ours)
    is_wrong = is_person or (is_respelling(ours, theirs) and not is_derived)
    return theirs if is_telling and is_wrong and not is_a_form else None


def compare(claimed: Detail, stated: Detail) -> Agreement:
    """Say whether two details agree or differ. Details of different kinds are "unclear"."""
    if claimed.kind != stated.kind:
        return "unclear"
    if claimed.kind == "name":
        of_people = "person" in (claimed.sort, stated.sort)
        is_same = same_name(claimed.key, stated.key, of_people=of_people)
        return "agrees" if is_same and not is_misspelled(claimed, stated) else "differs"
    if claimed.figure and stated.figure:
        if claimed.sort != stated.sort:
            return "unclear"
        one_way = agreement(claimed.figure, stated.figure)
        # Either outlet may be the one that rounded.
        other_way = agreement(stated.figure, claimed.figure)
        same = (claimed.figure.low, claimed.figure.high) == (stated.figure.low, stated.figure.high)
        if same or one_way == "agrees":
            return "agrees"
        return "differs" if one_way == other_way == "differs" else "unclear"
    if claimed.key == stated.key[: len(claimed.key)]:
        return "agrees"
    return "unclear" if stated.key == claimed.key[: len(stated.key)] else "differs"
