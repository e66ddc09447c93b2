"""Is a passage about the same thing, place and time as the claim?

NLI models were taught that two texts describe one scene, so they call a fact about anything else
a contradiction.
"""

import re
from datetime import date, datetime

from claimstream.text.clauses import first_verb, subject
from claimstream.text.figures import Figure, overlap
from claimstream.text.names import Name, mention, names, proper_names
from claimstream.text.periods import leading_up_to, periods
from claimstream.text.quantities import quantities
from claimstream.text.speech import is_about_speech, utterance
from claimstream.text.tense import goes_stale
from claimstream.text.words import any_of, as_sentence, content, coverage

ANOTHER_SUBJECT = "is about something else"
NAMESAKE = "is about a namesake"
ANOTHER_PLACE = "is about another place"
ANOTHER_TIME = "is about another time"

FRESH_DAYS = 2 * 365
"""An undated figure is taken to be about this long before it was published or claimed."""

_HAPPENS_ONCE = re.compile(
    r"\b"
    + any_of(
        """born, died, opened, founded, established, formed, built, completed, released, published,
        premiered, launched, invented, discovered, created, began, started, ended, closed, signed,
        demolished, abolished, debuted, aired, constructed, finished, written"""
    )
    + r"\b"
)
_CHANGES = re.compile(
    r"\b(?:rose|rises?|risen|rising|fell|falls?|fallen|falling|gr[eo]wn?(?! up)|shr[au]nk"
    r"|dropp?|climb|increas|decreas|declin|doubl|halv|surg|profit|loss)\w*"
)
_POST = re.compile(
    r" is (?:now |still |currently )?the (?:current )?"
    r"((?i:mayor|president|prime minister|chancellor|governor|leader|manager|head|owner|chair\w*"
    r"|ceo|chief executive) of (?:the )?[A-Z].*)"
)
_VAGUE = content("people reports study research scientists experts fact we've we're it's")
_PLACE = re.compile(r"\b(?:[Ii]n|[Aa]t|[Aa]cross) (?:the )?((?:[A-Z][\w.'’-]* ?)+)")


def mismatch(claim: str, about: date | None, text: str, published: datetime | None) -> str | None:
    """Why the text can neither support nor refute the claim, or None if it may."""
    if _is_measurement(claim) and _elsewhere(claim, text):
        return ANOTHER_PLACE
    if _is_namesake(claim, text):
        return NAMESAKE
    if _another_time(claim, about, text, published):
        return ANOTHER_TIME
    return None


def shares_subject(claim: str, text: str) -> bool:
    """Asked only of a refutation: support that words the subject otherwise is still support."""
    # Only one can hold a post, so that Bell is the mayor of Gullhaven bears on whether Orr is.
    if (post := _POST.search(claim)) and coverage(post[1], text) == 1:
        return True
    reported = utterance(claim)
    return _shares_subject(claim, text) or (
        bool(reported.speaker) and _shares_subject(as_sentence(reported.content), text)
    )


def _shares_subject(claim: str, text: str) -> bool:
    topic = subject(claim) or claim
    named = [name for name in names(topic) if name in proper_names(claim)]
    if named:
        found = [mention(name, text) == "named" for name in named]
        # The figure is what such a claim asserts, so all else in its subject is what it is about.
        return all(found) if _is_measurement(claim) and len(found) <= 2 else any(found)
    wanted = {word for word in content(topic) - _VAGUE if not word.isdigit()}
    if len(wanted) <= 2:
        return not wanted or bool(wanted & content(text))
    return max(coverage(topic, text), coverage(claim, text)) >= 0.5


def covers_names(claim: str, text: str) -> bool:
    """To the model, a text that is silent on something shows that it is not so."""
    return all(mention(name, text) == "named" for name in proper_names(claim))


def _is_namesake(claim: str, text: str) -> bool:
    topic = subject(claim)
    mentions = {mention(name, text) for name in names(topic)}
    if "namesake" in mentions and "named" not in mentions:
        return True
    # Springfield, Ohio is not Springfield, Illinois.
    qualified = re.search(r"([A-Z]\w+)(?:,| in) ([A-Z][\w ]+)", topic)
    if not qualified or mention(tuple(qualified[2].split()), text) == "named":
        return False
    return bool(re.search(rf"{qualified[1]}(?:,| in| \() ?[A-Z]", text))


def is_change(claim: str) -> bool:
    return bool(_CHANGES.search(claim) or re.search(r"\b(?:lost|gained|added) [\d$£€]", claim))


def _is_measurement(claim: str) -> bool:
    """Its place and time then say which figure is meant, and are not themselves in question."""
    return bool(quantities(claim)) or is_change(claim)


def _elsewhere(claim: str, text: str) -> bool:
    claimed, stated = _places(claim), _places(text)
    missing = [name for name in claimed if mention(name, text) != "named"]
    return bool(missing) and any(mention(name, claim) != "named" for name in stated)


def _places(text: str) -> list[Name]:
    return [name for place in _PLACE.findall(text) for name in names(place)[:1]]


def _another_time(claim: str, about: date | None, text: str, published: datetime | None) -> bool:
    # The date may then be the thing asserted, or only say when something was said.
    if (_HAPPENS_ONCE.search(claim) and not is_change(claim)) or is_about_speech(claim):
        return False
    claimed = periods(claim)
    # Who is mayor this year says nothing on who was when the claim was made.
    if about and published and goes_stale(claim) and not periods(text):
        return abs((published.date() - about).days) > FRESH_DAYS
    if not (_is_measurement(claim) or _sets_the_scene(claim, claimed)):
        return False
    stated = periods(text)
    # A height does not go out of date, and last year's count may be the latest that there is.
    ages = not any(one.is_physical for one in quantities(claim)) and (
        is_change(claim) or not stated
    )
    if about and not claimed and ages:
        claimed = [leading_up_to(about, FRESH_DAYS)]
    if published and not stated:
        stated = [leading_up_to(published.date(), FRESH_DAYS)]
    return bool(claimed and stated) and not any(overlap(a, b) for a in claimed for b in stated)


def _sets_the_scene(claim: str, claimed: list[Figure]) -> bool:
    """As in "The mayor in 2011 was Ann Orr" or "won the 2011 cup", where the year picks one out."""
    verb = first_verb(claim)
    return any(
        (
            verb
            and period.end <= verb.start()
            and period.start
            and claim[period.start :].startswith("in ")
        )
        or re.match(
            r"the \d{4} (?:\w+ )?(?:cup|final|election|season|games|championship)",
            claim[period.start - 4 :],
            re.I,
        )
        for period in claimed
    )
