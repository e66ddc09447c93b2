"""Words by which a text calls something false: an answer, a label, a heading or a form's tick.

These are set phrases and fragments, of which a parse shows nothing.
"""

import re
from itertools import takewhile

from claimstream.text.grammar import negatives
from claimstream.text.sentences import sentences
from claimstream.text.words import FUNCTION_WORDS, WORD, content, stem, word_set

FALSE = content(
    """false untrue incorrect wrong erroneously fake myth hoax baseless
    unfounded debunked disproved disproven refuted fabricated bogus discredited inaccurate
    misconception"""
)
TRUE = content("true correct accurate happened")
HEARSAY = content(
    """claim rumour rumor allegation accusation belief story speculation post meme video message
    blog lawsuit viral unconfirmed unverified unnamed anonymous retracted"""
)
LABEL_WORDS = 3

_FALSEHOODS = word_set("myths hoaxes misconceptions falsehoods")
_OF_ANYTHING = word_set("it they he she")
_FIRST_CLAUSE = re.compile(r"\W*(?:\w+(?: \w+)?: *)?(?:however, )?((?:[^,.;:!?]|\. ?\d)*)", re.I)

STATEMENT_WORDS = 4
"""A table's cell with so many words is a statement, which the row's tick answers."""

_NO = r"(?:no|not\b[^;:☑☒]{0,20}|never|false|disagree|fail(?:ed)?|n/a|unknown|don['’]t know)"
_TICKED_NO = re.compile(
    rf"[☑☒] ?{_NO}(?=$|[.,;])|(?:^|(?<=; )){_NO}: [☑☒✓✔x](?=$|;)", re.IGNORECASE | re.MULTILINE
)


def label_of(sentence: str) -> tuple[set[str], str]:
    """Return the stems of an opening label such as "Myth 3:", and the rest of the sentence."""
    label, _, rest = sentence.partition(":")
    if rest.strip() and len(WORD.findall(label)) <= LABEL_WORDS:
        return content(label), rest.strip()
    return set(), sentence


def calls_it_false(sentence: str, *, after_a_statement: bool = False) -> bool:
    """Whether the sentence calls the previous one false, as in "This claim is false". After a plain
    statement, "it" or "they" does not count, since it may mean anything in that statement.
    """
    words = _first_words(sentence)
    if after_a_statement and _OF_ANYTHING.intersection(words):
        return False
    opening = list(takewhile(_says_nothing, words))
    verdict, *rest = [*words[len(opening) :], ""]
    # "False alarms are common" and "the fake passports" describe something else.
    if rest and rest[0] not in FUNCTION_WORDS | {""}:
        return False
    is_denied = bool(negatives(" ".join(opening)))
    return stem(verdict) in TRUE if is_denied else stem(verdict) in FALSE


def answers_no(sentence: str) -> bool:
    """Whether the sentence answers a question with a no.

    "No. 10 was silent" and "No serious scientist doubts it" do not.
    """
    words = _first_words(sentence)
    first, second, *_ = [*(words[2:] if words[:1] == ["there"] else words), "", ""]
    is_answer = first == "no" and second in FUNCTION_WORDS - {"one"} | {"", "evidence", "proof"}
    return is_answer or calls_it_false(sentence)


def answers_yes(sentence: str) -> bool:
    words = _first_words(sentence)
    return words[:1] == ["yes"] or words in (["true"], ["correct"])


def announces_falsehoods(lead_in: str) -> bool:
    """Whether a lead-in says that what follows is false, as in "Five myths about the canal"."""
    words = WORD.findall(lead_in.lower())
    is_list = "following" in words or lead_in.endswith(":")
    return bool(_FALSEHOODS.intersection(words) or (is_list and content(lead_in) & FALSE))


def casts_doubt(text: str) -> bool:
    return bool(content(text) & (FALSE | HEARSAY))


def _first_words(sentence: str) -> list[str]:
    clause = _FIRST_CLAUSE.match(sentence)
    return WORD.findall(clause[1].lower()) if clause else []


def _says_nothing(word: str) -> bool:
    if stem(word) in FALSE | TRUE:
        return False
    is_slight = word.partition("'")[0].partition("’")[0] in FUNCTION_WORDS or word.endswith("ly")
    return is_slight or bool(negatives(word)) or stem(word) in HEARSAY | {"report"}


def without_declined(text: str) -> str:
    """Drop sentences such as "It is safe: ☒ No". A row keeps its short cells."""
    if not _TICKED_NO.search(text):
        return text
    parts = [span.of(text) for span in sentences(text)]
    kept = (
        _other_cells(part) if _TICKED_NO.search(part) else part
        for part, following in zip(parts, [*parts[1:], ""], strict=True)
        if not _TICKED_NO.match(following)
    )
    return "\n\n".join(filter(None, kept))


def _other_cells(row: str) -> str:
    kept = [
        cell
        for cell in row.split("; ")
        if not _TICKED_NO.search(cell) and len(cell.rpartition(": ")[2].split()) < STATEMENT_WORDS
    ]
    return "; ".join(kept) if len(kept) > 1 else ""
