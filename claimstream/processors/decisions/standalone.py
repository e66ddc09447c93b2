"""Would a reader with nothing but this sentence know what it asserts, and what to look up?"""

import re

from claimstream import limits
from claimstream.text import relative_dates
from claimstream.text.clauses import first_verb, subject
from claimstream.text.names import names, proper_names
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities
from claimstream.text.words import AUXILIARIES, FUNCTION_WORDS, any_of, word_set

WORDS = range(3, 36)
PLAIN_WORDS = 12

_PERSONAL = re.compile(r"\b(?:I|me|us|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our)\b")
_OPINION = re.compile(
    r"\b"
    + any_of(
        """should, ought, must, would, perhaps, maybe, probably, likely, hopefully, frankly, surely,
        obviously, clearly, arguably, seems?, seemed, appears?, feels?, amazing, awesome, awful,
        beautiful, boring, brilliant, disgraceful, excellent, fantastic, great, incredible, lovely,
        overrated, perfect, ridiculous, shameful, stunning, stupid, terrible, thrilled, excited,
        wonderful, really, very, pretty, good, bad, nice, important, interesting, unclear,
        a lot, looks, (?:un)?surprisingly, impressively, (?:un)?fortunately, sadly, literally"""
    )
    + r"\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:he|she|him|his|her|it|its|they|them|their)\b", re.IGNORECASE)
_LINK = f"(?:{'|'.join(sorted(FUNCTION_WORDS))})"
_POINTS_BACK = re.compile(
    r"\b(?:this|these|those|such|here|the (?:same|latter|former|other)|another|as well|at the time"
    r"|(?:in|of|at|for|on|by|with|during|after|since) (?:that|it)|then|too)\b|, that\b"
    r"|\bthat (?:up|down|off|out|company|year|month|week|day|night|time|way|game)\b"
    r"|: |^(?:The two|That|Both|Others?|Some|One|Each"
    r"|There|What|Whether|Later|Earlier|Previously|Now)\b",
    re.IGNORECASE,
)
# "The deal" is one that the article has told of. "The deal with Acme" or "the world" is not.
_DEFINITE = re.compile(r"\b[Tt]he ((?:(?!" + _LINK + r"\b)[a-z][\w-]*(?:['’]s)? ?)+)")
_LOOSE = re.compile(
    r"\b(?:recently|earlier|later|next|continued|enough|innovative|significant|often|other"
    r"|previous|similar|itself|[Ff]ellow|one(?= against| in| on)|(?:last|past) (?:few|week))\b"
    r"|, (?:says|said) "
    r"|, [A-Z][\w. ]+ (?:said|says|has \w+)\b|[—:]"
)
_KNOWN_TO_ALL = word_set(
    """world earth moon sun internet economy first second third last most least largest biggest
    highest lowest oldest only number average week past age time end start"""
)


def stands_alone(claim: str) -> bool:
    if len(claim.split()) not in WORDS or len(claim) > limits.CLAIM_CHARACTERS:
        return False
    if any(pattern.search(claim) for pattern in (_PERSONAL, _OPINION, _POINTS_BACK)):
        return False
    if claim.count("“") != claim.count("”") or claim.count('"') % 2 or claim[0] in '“"(':
        return False
    about = subject(claim)
    # A list of figures, or a clause that opens with "Taking on", has no subject to speak of.
    if not about or _dangles(claim) or re.match(r"\w+ing (?:an?|on|the)\b|\d+ \w+, \d", claim):
        return False
    # A figure and its date go far to say which "the unemployment rate" is meant.
    if is_plain_fact(claim) and quantities(claim) and periods(claim):
        return True
    if _untold(claim[: claim.find(about) + len(about) + 3]):
        return False
    if proper_names(claim):
        return _untold(claim) <= 1
    return not _untold(claim) and bool(quantities(claim) or periods(claim) or _is_general(claim))


def is_plain_fact(claim: str) -> bool:
    defines = re.search(r" (?:is|was) (?:an?|the|in|\w+ed) ", claim) and proper_names(claim)
    concrete = quantities(claim) or periods(claim) or defines or _is_general(claim)
    return len(claim.split()) <= PLAIN_WORDS and bool(concrete)


def is_clear(claim: str) -> bool:
    """A stricter test: nothing at all is left for the reader to guess."""
    about = subject(claim)
    opening = claim[: claim.find(about)]
    short = len(claim.split()) <= PLAIN_WORDS
    # "Officers" and "The U.S. base" name no one, unless a date or a figure pins them down.
    pinned = periods(claim) or quantities(claim)
    is_name = about.split()[-1][0].isupper() and (proper_names(about) or not about.endswith("s"))
    named = is_name or (proper_names(claim) and pinned)
    # "Ambient lighting offers 30 colours" is of some product that only the article names.
    counted = (
        short and quantities(claim) and (periods(claim) or quantities(about)) and "-" not in about
    )
    undated_score = re.search(r"\b\d\d?-\d\d?\b", claim) and not periods(claim)
    return bool(
        (named or counted or (short and about.isalpha() and periods(claim)) or _is_general(claim))
        and (not opening or (periods(opening) and len(opening.split()) <= 6))
        # In "Acme raised the firm's prices", the subject tells which firm.
        and not _untold(re.sub(r"the \w+['’]s", "its", claim) if is_name else claim)
        and not (relative_dates.is_relative(claim) or undated_score)
        and not _LOOSE.search(claim)
    )


def is_passable(claim: str) -> bool:
    """Not clear, but it does say whom or what it is about."""
    about = subject(claim)
    named = proper_names(about) or (about.isalpha() and names(about)) or quantities(claim)
    return bool(named) and claim.startswith(about) and not about.lower().startswith("the ")


def concreteness(claim: str) -> float:
    score = 1 + 0.5 * bool(quantities(claim)) + 0.25 * bool(periods(claim))
    # A long sentence usually makes several claims, and no one passage settles them all.
    return score * min(1, 24 / len(claim.split())) ** 2


def _dangles(claim: str) -> bool:
    """Whether a pronoun has nothing to refer to. One that is an object cannot mean the subject."""
    for pronoun in _PRONOUN.finditer(claim):
        word, known = pronoun[0].lower(), len(names(claim[: pronoun.start()]))
        verb = first_verb(claim[pronoun.end() :])
        is_object = word in ("him", "it", "them") and not (verb and verb.start() <= 8)
        plural = re.search(r"s$| and ", subject(claim))
        if known < 1 + is_object or (word in ("they", "their") and not plural):
            return True
    return False


def _untold(text: str) -> int:
    """How many things the text takes as known, such as "the deal"."""
    return sum(
        not _KNOWN_TO_ALL.intersection(noun[1].replace("’s", "").replace("'s", "").split())
        and not re.match(
            r",? ?(?:(?:of|that|who|between) |(?:\w+ )?(?:the )?[A-Z\d])", text[noun.end() :]
        )
        for noun in _DEFINITE.finditer(text)
    )


def _is_general(claim: str) -> bool:
    """Such as "Vaccines cause autism"."""
    verb = first_verb(claim)
    timeless = verb and verb[0] not in AUXILIARIES and not verb[0].endswith("ed")
    of_a_kind = names(subject(claim)) and not proper_names(subject(claim))
    settled = not re.search(r"n['’]t|\b(?:knows?|wants?|thinks?|comes?|needs?)\b", claim)
    return bool(timeless and of_a_kind and settled and len(claim.split()) <= PLAIN_WORDS)
