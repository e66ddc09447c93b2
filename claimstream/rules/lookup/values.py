"""Reads an entity's attribute from a text, by the words around a value."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claimstream.rules.lookup.attributes import Attribute, stems
from claimstream.schemas.lookups import YEAR, Extraction
from claimstream.text.entities import Likeness, Mention, mentions
from claimstream.text.grammar import Parse
from claimstream.text.numbers.measures import Measure, is_year, measures
from claimstream.text.numbers.units import convert, dimension
from claimstream.text.parsed import mode_in
from claimstream.text.sentences import sentences
from claimstream.text.words import WORD, stem

FITTING, NAMED, LABELLED = 1, 2, 3
"""How plainly a value is of the attribute: by its unit alone, in words, or by its own label."""
VERBATIM = 0.5
"""The bonus for using the very word that was asked for, rather than a synonym."""

LABEL = re.compile(r"\W*+([^:|\t=]{2,40}?) *+[:|\t=]\s*+(?:approx\.?|about|~|≈)?\s*")
_PLAIN_LABEL = stems("total overall net max maximum top list approx estimated installed kerb curb")
_CLAUSE = re.compile(r";|, | and | but | while ")

_NOT_ASSERTED = ("debunks", "asks", "instructs", "alleges")
_PRONOUN = re.compile(r"(?:It|Its|She|Her|This|They|Their)\b")
_BELONGS_TO = re.compile(r"(?: [a-z]+){0,2} (?:of|in|for|on|from|that) (?:the |its )?(?:[a-z]+ )?")
_IS_SUBJECT = re.compile(r",? (?:which|is|was|has|had|[a-z]+s|at)\b|['’]s| \(")
_COMPARED = re.compile(r"(?:than|unlike|like|replaces|succeeds|behind|beats)(?: [a-z]+){0,2} $")
_VERB = r"(?:is|was|has|had|[a-z]+s)\b"
_COMPOUND = re.compile(rf"(?:['’]s)? ((?:(?!{_VERB})[a-z]+(?<!ed)(?<!ly) ){{1,2}}){_VERB}")
_PART_OF = re.compile(r"(?:The|An?) ((?:[a-z]+ ){1,2})(?:of|for|at|on) (?:the )?$")
_COMMON_SUBJECT = re.compile(rf"(?:The|Its) ((?:[a-z-]+ ){{1,3}}?){_VERB}")
_WHOLE_THINGS = stems(
    """lake river mountain peak island city town village country bridge viaduct crossing tunnel dam
    reservoir canal tower building skyscraper structure stadium arena ground venue park plant mine
    ship vessel ferry aircraft plane jet car bike phone tablet laptop board device unit camera drone
    company firm group census"""
)
_COMMON_OPENERS = stems(
    """mine ours today now currently officially overall total output construction work production
    top maximum peak official crews engineers"""
)


def plainness_of(
    attribute: Attribute, measure: Measure, found: Sequence[Measure], text: str
) -> float:
    """Score how plainly the value is of the attribute. Zero means that it is of something else."""
    measured = (
        YEAR
        if is_year(measure, text) and YEAR in attribute.dimensions
        else _kind(attribute, measure)
    )
    if attribute.dimensions and measured not in attribute.dimensions:
        return 0
    guess = FITTING if attribute.dimensions and measured not in ("count", YEAR) else 0
    rivals_before, rivals_after = attribute.rivals(measured)
    if attribute.required and not attribute.required & stems(text):
        return 0
    label = LABEL.fullmatch(text[: measure.start])
    if label:
        words = stems(label[1])
        if words & attribute.special or not words & attribute.before:
            return 0 if words & rivals_before or measured == dimension("m") else guess
        plain = words <= attribute.before | _PLAIN_LABEL
        if not plain and words & rivals_before:
            return 0
        level = LABELLED if plain else NAMED
        return level + VERBATIM if words & stems(attribute.name) else level
    previous = max((other.end for other in found if other.end <= measure.start), default=0)
    # A value in brackets repeats the one before it, which is the more exact.
    if previous and text[previous : measure.start].strip() in ("(", "/", ", or"):
        return 0
    leading = _words(text[previous : measure.start])[::-1][:8]
    trailing = _words(_CLAUSE.split(re.sub(r" \([^()]*\)", "", text[measure.end :]))[0])[:3]
    if attribute.special.intersection(leading[:4]) or attribute.special.intersection(trailing[:1]):
        return 0
    if (
        measured == "count"
        and is_year(measure, text)
        and not attribute.after.intersection(trailing[:1])
    ):
        return 0
    for near, own, rivals in (
        (trailing, attribute.after, rivals_after),
        (leading, attribute.before, rivals_before),
    ):
        if cue := next((word for word in near if word in own or word in rivals), None):
            if cue not in own:
                return 0
            return NAMED + VERBATIM if cue in stems(attribute.name) else NAMED
    return guess


def _words(text: str) -> list[str]:
    return [stem(word) for word in WORD.findall(text)]


def unit_of(attribute: Attribute, measure: Measure) -> str | None:
    """Return the measure's unit, reading "nm" as nautical miles if a distance was asked for."""
    far = attribute.unit in ("nautical_mile", "km", "mile") or stem("range") in attribute.before
    return "nautical_mile" if measure.unit == "nm" and far else measure.unit


def _kind(attribute: Attribute, measure: Measure) -> str:
    return dimension(unit_of(attribute, measure))


class Owner(NamedTuple):
    name: str
    likeness: Likeness


def extract(
    entity: str, attribute: Attribute, title: str, text: str, parse: Parse
) -> Extraction | None:
    """Return the value that the text most plainly gives, or None if it gives none.

    Ties go to the most recent value, and then to the first in the text.
    """
    found = list(_candidates(entity, attribute, title, text, parse))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _candidates(
    entity: str, attribute: Attribute, title: str, text: str, parse: Parse
) -> Iterator[tuple[tuple[float, float], Extraction]]:
    topic = current = _topic(entity, title)
    # A title such as "Paris, Texas" or "Mercury (element)" may be about a namesake.
    namesake = re.fullmatch(rf"(?i:{re.escape(entity)})(?:, [A-Z][\w ]+| \(.+\))", title)
    confusable = False
    lines = [span.of(line) for line in text.splitlines() for span in sentences(line)]
    for sentence, following in zip(lines, [*lines[1:], ""], strict=False):
        found = measures(sentence)
        named = _subjects(entity, attribute, sentence, found)
        # "It" goes on from the last sentence. Anything else is about what the page is about.
        leans = _PRONOUN.match(sentence) or LABEL.match(sentence)
        context = current if leans or topic is None else None if confusable else topic
        for measure in found:
            owner = _owner(measure, found, named, sentence) or context
            if owner and owner.likeness == "unsure":
                owner = topic or owner
            if measure.definite and owner and owner.likeness in ("same", "unsure"):
                plainness = plainness_of(attribute, measure, found, sentence)
                sure = owner.likeness == "same" and not namesake
                if not sure or _may_be_of_a_part(entity, attribute, measure, named, sentence):
                    plainness = min(plainness, FITTING)
                if plainness and mode_in(sentence, parse, following) not in _NOT_ASSERTED:
                    yield (
                        (plainness, _recency(measure, sentence)),
                        _extraction(attribute, measure, owner, sentence, plainness),
                    )
        confusable = any(mention.likeness == "near miss" for mention in named)
        if named and not LABEL.match(sentence):
            unsure = named[0].likeness == "unsure" and topic
            current = topic if unsure else _as_owner(named[0], sentence)


def _recency(measure: Measure, sentence: str) -> float:
    years = [int(year) for year in re.findall(r"\b(?:1\d{3}|20\d\d)\b", sentence)]
    verbs = re.findall(r"\b(is|has|now|was|had)\b", sentence[: measure.start])
    return max(years, default=0) if verbs and verbs[-1] in ("was", "had") else math.inf


def _may_be_of_a_part(
    entity: str, attribute: Attribute, measure: Measure, named: Sequence[Mention], sentence: str
) -> bool:
    """Whether the value may belong to a part or an accessory of the entity.

    Examples are "the Pi 5 case", "a fan for the Pi 5", "Everest's base camp" and "The camp is".
    """
    last = next((mention for mention in reversed(named) if mention.end <= measure.start), None)
    if last:
        lead = sentence[: last.start]
        nouns = [_COMPOUND.match(sentence, last.end), _PART_OF.match(lead)]
    else:
        nouns = [_COMMON_SUBJECT.match(sentence[: measure.start])]
    own = attribute.before | attribute.after | _WHOLE_THINGS | stems(entity)
    return any(noun and stems(noun[1]) and not stems(noun[1]) & own for noun in nouns)


def _topic(entity: str, title: str) -> Owner | None:
    """Return what the page is about, or None if its title names several models or none."""
    related = [mention for mention in mentions(entity, title) if mention.likeness != "other"]
    full = [mention for mention in related if mention.likeness in ("same", "near miss")]
    if len({mention.likeness for mention in full}) > 1 or not related:
        return None
    return _as_owner((full or related)[0], title)


def _as_owner(mention: Mention, text: str) -> Owner:
    return Owner(re.sub(r"^The ", "", text[mention.start : mention.end]), mention.likeness)


def _subjects(
    entity: str, attribute: Attribute, sentence: str, found: Sequence[Measure]
) -> list[Mention]:
    """Return the names in the sentence that a value could belong to."""
    masked = sentence
    for measure in found:
        blank = "…" * (measure.end - measure.start)
        masked = masked[: measure.start] + blank + masked[measure.end :]

    def is_subject(mention: Mention) -> bool:
        name = sentence[mention.start : mention.end]
        ordinary = mention.start == 0 and stems(name) <= attribute.before | _COMMON_OPENERS
        placed = re.search(
            r"\b(?:in|on|at|near|from|across|over|by) (?:the )?$", sentence[: mention.start]
        )
        return not ordinary and not placed and bool(_IS_SUBJECT.match(sentence, mention.end))

    return [
        mention
        for mention in mentions(entity, masked)
        if mention.likeness in ("same", "near miss", "unsure")
        or (mention.likeness == "other" and is_subject(mention))
    ]


def _owner(
    measure: Measure, found: Sequence[Measure], named: Sequence[Mention], sentence: str
) -> Owner | None:
    alike = [other for other in found if other.unit == measure.unit]
    if "respectively" in sentence and len(alike) == len(named):
        return _as_owner(named[alike.index(measure)], sentence)
    after = next((mention for mention in named if mention.start >= measure.end), None)
    between = sentence[measure.end : after.start] if after else ""
    between = re.sub(r" \([^()]*\)", "", between)
    if after and after.likeness != "other" and _BELONGS_TO.fullmatch(between):
        return _as_owner(after, sentence)
    before = [
        mention
        for mention in named
        if mention.end <= measure.start
        # In "heavier than the T3, it weighs", the T3 is only the yardstick.
        and not (
            _COMPARED.search(sentence[: mention.start])
            and not _IS_SUBJECT.match(sentence, mention.end)
        )
    ]
    if before:
        return _as_owner(before[-1], sentence)
    # The name may follow its value: "At 254 g, the Drift 2 is light" or "the 254 g Drift 2".
    opens = after and re.search(r"(?:^|,) (?:the )?(?:[a-z]+ )?$", between)
    return _as_owner(after, sentence) if after and opens else None


def _extraction(
    attribute: Attribute, measure: Measure, owner: Owner, sentence: str, plainness: float
) -> Extraction:
    written = unit_of(attribute, measure)
    unit = attribute.unit or written
    value, nudged = (
        convert(measure.value + more, written, unit) or 0 for more in (0, measure.rounding)
    )
    dated = YEAR in attribute.dimensions
    return Extraction(
        value=float(f"{value:.12g}"),
        unit=YEAR if dated else unit,
        entity=owner.name,
        written=sentence[measure.start : measure.end],
        quote=sentence,
        converted=written != unit,
        explicit=plainness > FITTING,
        rounding=0 if dated else float(f"{nudged - value:.3g}"),
    )
