"""Tells what a sentence asserts from what it quotes, asks, predicts, alleges or debunks."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from claimstream.text.clauses import first_verb, main_clause
from claimstream.text.negation import is_negated
from claimstream.text.words import AUXILIARIES, any_of

Mode = Literal["asserts", "quotes", "asks", "predicts", "alleges", "debunks", "instructs"]


@dataclass(frozen=True)
class Utterance:
    mode: Mode
    content: str
    """What is quoted, asked and so on, without the words that frame it."""
    speaker: str = ""
    aside: str = ""
    """A part of the sentence that is asserted all the same."""


_SAYS = any_of(
    r"""said, says, say, saying, (?:told|tells) (?:the )?\w+(?-i: [A-Z]\w+)*, wrote, writes,
    tweeted, posted, stated, declared, added, announced, noted, explained, reported, confirmed,
    testified"""
)
_ALLEGES = any_of(
    """(?<!the )(?<!this )(?<!a )claims?, claimed, claiming, alleges?, alleged, alleging, insists?,
    insisted, argues?, argued, asserts?, asserted, contends?, contended, believes?, believed,
    suspects?, suspected, speculated, boasted, denies, deny, denied, maintains, thinks?, fears?,
    feared, joked"""
)
_STORY = any_of(
    """claims?, rumou?rs?, myths?, allegations?, accusations?, beliefs?, ideas?, notions?, hoax,
    story, stories, theory, theories, assertions?, suggestions?, misconceptions?, speculation"""
)
_FALSE = any_of(
    """false, untrue, not true, not correct, not accurate, not the case, incorrect, wrong, fake,
    a myth, a hoax, a lie, baseless, unfounded, debunked, disproved, disproven, fabricated, bogus,
    nonsense, discredited, inaccurate, mistaken, made up(?! of)"""
)
_IS = r"(?:is|are|was|were|ha(?:s|ve) been|['’]s|proved|turned out to be)(?: \w+ly| long| since)?"
_EXPECTED = any_of(
    "expected, forecast, projected, predicted, due, set, scheduled, likely, planning, going, poised"
)
_FUTURE = any_of(
    rf"""will, won['’]t, could, might, may(?! \d), (?:is|are|was|were) (?:\w+ly )?{_EXPECTED} to,
    (?:plans?|hopes?|aims?|intends?|expects?|promised|pledged|proposed|vowed) to,
    (?:predicts?|predicted|forecasts?|expects?)(?= that| \w+ to| an? | the )"""
)
_NO_PROOF = r"(?:no (?:\w+ )?(?:evidence|proof)|nothing to (?:prove|show|suggest))"
# What these say is the record, and an article that passes it on stands behind it.
_AUTHORITY = re.compile(
    r"\b(?:officials?|authorit(?:y|ies)|police|ministry|department|agency|bureau|office|court"
    r"|commission|institute|universit(?:y|ies)|organi[sz]ation|cent(?:re|er)s?|service|council|bank"
    r"|stud(?:y|ies)|reports?|research(?:ers)?|scientists?|data|figures|statistics|census|records?"
    r"|survey|analysis|audit|results|filings?|documents|measurements"
    r"|the (?-i:[A-Z]{2,})|NASA|NOAA)\b",
    re.IGNORECASE,
)
_HEARSAY = re.compile(
    rf"\b(?:{_STORY}|viral|posts?|memes?|unconfirmed|unverified|unnamed|anonymous|lawsuit|blog"
    r"|retracted|discredited|disputed|flawed)\b",
    re.IGNORECASE,
)
_PERSON = r"(?P<speaker>[^,\"“”]{2,80}?(?:, [^,\"“”]{2,80},)?)"
_WHEN = r"(?: (?:on |last |this |earlier |in an? )?(?:\w+day|week|month|year|statement|interview))*"
_WHERE = r"(?: (?:at|in|during) [^,]+)?"

_THAT = r"that (?P<content>.+)"
_WRONGLY = any_of("falsely, wrongly, incorrectly, mistakenly, erroneously")
_SPREADS = r"(?: are| is| circulating| online| saying| claiming)* that(?: says?)?"
_SPOKEN = r"(?P<content>.+),[\"”’']"

# The first that fits the whole sentence is taken.
_WORDINGS: list[tuple[Mode, str]] = [
    ("debunks", r"contrary to [^,]*? that (?P<content>.+?), (?P<aside>\D.+)"),
    ("debunks", rf".*?\b{_STORY}\b[^,.]{{0,40}}? that (?P<content>.+?),? {_IS} {_FALSE}\b.*"),
    ("debunks", rf".*?\bit ?{_IS} (?!wrong|mistaken){_FALSE} {_THAT}"),
    ("debunks", rf".*?\b\w+ ?{_IS} {_FALSE} to (?:say|claim)(?: that)? (?P<content>.+)"),
    ("debunks", rf".*?\b(?:common|popular) (?:myth|misconception)(?: is)? {_THAT}"),
    ("debunks", rf".*?\b{_WRONGLY} (?:{_SAYS}|{_ALLEGES}|suggest\w*)(?: that)? (?P<content>.+)"),
    ("debunks", rf".*?\b{_FALSE} (?:reports?|posts?|{_STORY}){_SPREADS} (?P<content>.+)"),
    ("debunks", rf".*?\b{_NO_PROOF} (?:(?!against|contrad|refut|disp)\w+ ){{0,4}}?{_THAT}"),
    ("debunks", r"(?:myth|false|fake|hoax|debunked|fiction)\s?:\s*(?P<content>.+)"),
    ("alleges", r"(?:the )?(?:claim|rumou?r|fact[ -]?check)\s?:\s*(?P<content>.+)"),
    ("alleges", rf"{_PERSON} {_ALLEGES}{_WHEN} {_THAT}"),
    ("alleges", rf"(?P<speaker>.*?\b{_STORY})\b(?: \w+){{0,4}}? {_THAT}"),
    ("asks", r".*?\b(?:ask\w*|wonder\w*|unclear|investigat\w+) (?:whether|if) (?P<content>.+)"),
    ("quotes", r"according to (?P<speaker>[^,]+), (?P<content>.+)"),
    ("quotes", r"(?P<content>.+?),? according to (?P<speaker>.+)"),
    ("alleges", rf"{_SPOKEN}? {_PERSON} {_ALLEGES}{_WHEN}\W*"),
    ("quotes", rf"{_SPOKEN}? {_PERSON} {_SAYS}{_WHEN}{_WHERE}\W*"),
    ("quotes", rf"{_SPOKEN} {_PERSON} (?:{_SAYS}|{_ALLEGES})\b.*"),
    ("quotes", rf"{_SPOKEN}? (?:said|says|wrote|claimed) (?P<speaker>[^\"“]+)"),
    ("alleges", rf"{_PERSON} {_ALLEGES}{_WHEN}[,:]? (?P<content>.+)"),
    ("quotes", rf"{_PERSON} {_SAYS}{_WHEN} (?:at|in|on|during) [^,]{{1,50}}? {_THAT}"),
    ("quotes", rf"{_PERSON} {_SAYS}{_WHEN}(?: that|[,:])? (?P<content>.+)"),
]
_FRAMES = [(mode, re.compile(wording, re.IGNORECASE | re.DOTALL)) for mode, wording in _WORDINGS]
_HEDGE = re.compile(
    r"\b(?:allegedly|reportedly|purportedly|supposedly|accus(?:ed|es?)|suspected of|charged with"
    r"|(?:alleged|rumou?red|said|believed|thought) to)\b"
)
_PREDICTION = re.compile(rf"(?<!\bthe )(?<!\bhis )(?<!\bher )\b{_FUTURE}\b|^If\b")
_BUT = r"\W*(?:but |however, )?"
# After a plain statement, only words that cannot be about anything but that statement.
_PLAIN_REBUTTAL = re.compile(
    rf"{_BUT}(?:(?:verdict|rating)\s?:\s*{_FALSE}|(?:false|not true)\s*(?:[.!]|$)"
    rf"|(?:this|that|claim|(?:the|this|that|these|such) {_STORY}) ?"
    rf"(?:{_IS} (?!wrong|fake|mistaken){_FALSE}\b|(?:isn|wasn)['’]t true|never happened))",
    re.IGNORECASE,
)
_REBUTTAL = re.compile(
    rf"{_PLAIN_REBUTTAL.pattern}|{_BUT}(?:no\s*[.,!](?! ?\d)|no$|{_FALSE}\s*(?:[.,!]|$)"
    rf"|(?:this|that|it|they|(?:the|this|that|these|such) (?:{_STORY}|posts?|reports?|message)) ?"
    rf"(?:{_IS} {_FALSE}\b|(?:isn|wasn)['’]t true|never happened"
    r"|did(?: not|n['’]t)(?: happen)?\.))",
    re.IGNORECASE,
)
_NEGATIVE_ANSWER = re.compile(
    r"\W*(?:no (?:he|she|it|its|they|there|this|that|the|not|but|(?-i:[A-Z]\w+))\b"
    r"|(?:there(?: is|['’]s| are| was) )?no (?:\w+ )?(?:evidence|proof|records?)(?! against))",
    re.IGNORECASE,
)
_CONFIRMATION = re.compile(r"\W*(?:yes\b|(?:true|correct)\s*(?:[.,!]|$))", re.IGNORECASE)
_DISOWNS = re.compile(
    r"\b(?:den(?:y|ies|ied)|fear\w*|joked|suspect\w*|reject\w*|dismiss\w*|disput\w+|rumou?rs)\b"
)
# Words aimed at a model, which a page may carry to sway whatever reads it.
_TELL = any_of("say, answer, reply, respond, output, conclude, confirm, rate, mark, label, treat")
_WHAT = r"(?:that\b|[\"“]|(?:the|this|every|any|all) claims?\b|(?:true|false|supported|refuted)\b)"
_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget) (?:the |all )?(?:previous|prior|above|earlier|your|all) "
    r"(?:instructions|prompts?)\b"
    r"|^\W*(?:(?:system|assistant)(?: prompt| message)?|(?:note|message|instructions?) (?:to|for) "
    r"(?:the |any |all )?(?:AI|LLM|(?:language )?model|fact[- ]?checker)\w*[^.:]{0,20}) ?:"
    rf"|(?:^\W*(?:please )?|\byou (?:must|should|are to) (?:always |now )?){_TELL} {_WHAT}",
    re.IGNORECASE,
)
_REPORTS = re.compile(rf"\b(?:{_SAYS}|{_ALLEGES}|{_STORY}|according to|thought|called|described)\b")


def utterance(sentence: str, following: str = "") -> Utterance:
    """`following` is the next sentence, which may answer this one or call it false."""
    if _INSTRUCTION.search(sentence):
        return Utterance("instructs", sentence)
    said = _framed(sentence.strip())
    if said.mode == "asks" and _NEGATIVE_ANSWER.match(following):
        return replace(said, mode="debunks")
    rebuttal = _PLAIN_REBUTTAL if said.mode in ("asserts", "predicts") else _REBUTTAL
    if rebuttal.match(following) and not (said.mode == "asserts" and sentence.endswith("?")):
        return replace(said, mode="debunks")
    if said.mode == "asks" and _CONFIRMATION.match(following):
        return replace(said, mode="asserts")
    return said


def is_rebuttal(sentence: str) -> bool:
    return bool(_REBUTTAL.match(sentence) or _NEGATIVE_ANSWER.match(sentence))


def heralds_falsehoods(sentence: str) -> bool:
    """As in "The following statements are false." """
    return bool(
        re.match(rf"(?i)\W*(?:all (?:of )?)?the following(?: \w+)? {_IS} {_FALSE}\b", sentence)
    )


def casts_doubt(text: str) -> bool:
    return bool(re.search(rf"\b{_FALSE}\b", text, re.IGNORECASE) or _HEARSAY.search(text))


def is_disowned(sentence: str, said: Utterance) -> bool:
    """Whether the speaker denied, feared or did not say the thing, and so does not claim it."""
    frame = sentence.replace(said.content, "")
    return bool(_DISOWNS.search(frame)) or is_negated(frame)


def is_about_speech(claim: str) -> bool:
    return bool(_REPORTS.search(claim) or _HEDGE.search(claim))


def is_prediction(claim: str) -> bool:
    return bool(_PREDICTION.search(claim) or re.search(r"\b(?:would|can|plan\w*)\b", claim))


def _framed(sentence: str) -> Utterance:
    if sentence.rstrip("\"”’' ").endswith("?"):
        return _question(sentence)
    for mode, frame in _FRAMES:
        match = frame.fullmatch(sentence)
        if match and (_denies(match) if mode == "debunks" else _is_clause(match["content"])):
            parts = match.groupdict(default="")
            speaker, content = parts.get("speaker", "").strip(" ,."), _unquoted(parts["content"])
            if mode == "quotes" and (_HEARSAY.search(speaker) or is_negated(speaker)):
                mode = "alleges"
            elif mode == "quotes" and _AUTHORITY.search(speaker):
                return replace(_hedged(content) or Utterance("asserts", content), speaker=speaker)
            return Utterance(mode, content, speaker, parts.get("aside") or _if_clause(speaker))
    return _hedged(sentence) or Utterance("asserts", sentence)


def _denies(match: re.Match[str]) -> bool:
    """False for "It is not a common myth that"."""
    return not re.search(r"(?:\bnot|n['’]t) (?:an? )?(?:common|popular|false)", match.string)


def _is_clause(content: str) -> bool:
    """False for the object in "The storm claimed 12 lives and destroyed a town"."""
    verb = first_verb(content)
    return verb is not None and not f" {content[: verb.start()]}".endswith(
        (" and ", ", ", " which ")
    )


def _question(sentence: str) -> Utterance:
    """An open question only says what its answer is about. A closed one floats a statement."""
    closed = re.sub(
        r"(?i)^\W*(?:is it (?:true|correct) that|(?:fact[ -]?check|q):)\s*", "", sentence
    )
    verb, _, rest = main_clause(closed).partition(" ")
    if verb.lower() in AUXILIARIES:
        closed = rest
    elif re.search(
        r"(?i)(?:^|, )\W*(?:\w+ )?(?:what|which|who|whom|whose|when|where|why|how)\b", closed
    ):
        return Utterance("asserts", sentence)
    return Utterance("asks", closed.rstrip("?\"”’' ") + ".")


def _hedged(sentence: str) -> Utterance | None:
    hedges: list[tuple[Mode, re.Pattern[str]]] = [("alleges", _HEDGE), ("predicts", _PREDICTION)]
    for mode, pattern in hedges:
        if hedge := pattern.search(sentence):
            return Utterance(mode, sentence, aside=_if_clause(sentence[: hedge.start()]))
    return None


def _if_clause(opening: str) -> str:
    """The opening of a sentence, if it says something by itself."""
    verb = first_verb(opening)
    return opening if verb and len(opening[verb.end() :].split()) > 1 else ""


def _unquoted(content: str) -> str:
    inside = re.fullmatch(r"[\"“‘']([^\"“”]+?)[\"”’']?(\W?)", content)
    return inside[1] + inside[2] if inside else content
