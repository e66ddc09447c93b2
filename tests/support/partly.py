"""A made-up article that sources confirm in part. Its emoji set code points apart from UTF-16."""

from claimstream.schemas.verdicts import ArticleVerdict, Evidence, SentenceVerdict, Words

CLAIM = "The 🌉 Skerrin Bridge opened on Tuesday after <b>four</b> years of work."
SENTENCE = "The 🚗 toll is a pound for a car."
MINOR = "The new bridge is 410 metres long."
UNKNOWN = "The ferry will stop in May."
TEXT = f"🎉 {'A day for a party. ' * 2}\n{CLAIM} {SENTENCE} {MINOR} {UNKNOWN}"
QUOTE = Evidence(
    document_id="a",
    url="https://a.example/bridge",
    title="Bridge opens",
    published_at=None,
    quote="The Skerrin Bridge has opened after years of work.",
    stance="neutral",
)


def runs(text, *phrases, by=0):
    return [
        Words(start=text.rindex(words), end=text.rindex(words) + len(words)).moved(by)
        for words in phrases
    ]


def sentence(text, verdict, *phrases):
    start = TEXT.index(text)
    return SentenceVerdict(
        start=start,
        end=start + len(text),
        verdict=verdict,
        explanation="Also reported by a.example." if phrases else "",
        evidence=[QUOTE] if phrases else [],
        unsupported=runs(text, *phrases, by=start),
    )


SENTENCES = [
    sentence(CLAIM, "unverified", "on Tuesday", "<b>four</b>"),
    sentence(SENTENCE, "unverified", "a car"),
    sentence(MINOR, "supported", "new"),
    sentence(UNKNOWN, "unverified"),
]
VERDICT = ArticleVerdict(
    claim_id="bridge",
    revision=1,
    claim=CLAIM,
    start=SENTENCES[0].start,
    end=SENTENCES[0].end,
    verdict="unverified",
    confidence=0.5,
    status="model_only",
    explanation="Also reported by a.example, except for “on Tuesday” and “<b>four</b>”.",
    evidence=[QUOTE],
    independent_sources=0,
    checked_at="2026-01-01T00:00:00Z",
    unsupported=runs(CLAIM, "on Tuesday", "<b>four</b>"),
)
