"""Whatever our parsers are given, they answer or refuse by name."""

import json
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.gateway import guard
from claimstream.identity import page_key, source_of
from claimstream.ingestors import parsing
from claimstream.ingestors.feeds import formats, opml
from claimstream.ingestors.rows import records
from claimstream.schemas.checks import Claim
from claimstream.schemas.fields import is_too_nested, storable
from claimstream.settings import Settings
from claimstream.text import dates
from claimstream.text.numbers import measures, quantities
from claimstream.text.sentences import passages
from tests.support.prose import parsed
from tests.support.site import SAMPLE

OPML = b'<opml><body><outline text="A" xmlUrl="http://a.example/feed"/></body></opml>'
FILES = [path.read_bytes()[:3000] for path in sorted(SAMPLE.rglob("*.*")) if path.is_file()]
SCRAPS = [b"\x00", b"&#0;", b"&#xD800;", b"\\ud800", b"\\u0000", b"\xff", b'"', b"<", b"[", b"//["]
KEYS = "id text title url items content_html date_published claim claimReviewed reviewRating @type"
WORDS = """1974 31 0 1e999 99999999999999999999 1/0 3.5 1,000 - – % $ million half February May Q4
    between and to not said " ( ) . ? km °C yesterday last year ago days century BC 29th ² ½ ٣"""

values = st.recursive(
    st.none()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["ClaimReview", "a\x00\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)
prose = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join)


@st.composite
def damaged(draw):
    data = draw(st.sampled_from([*FILES, OPML, b'id,text\n1,"Gulls, fly."\n']))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(st.sampled_from(SCRAPS)) + data[at + draw(st.integers(0, 20)) :]
    return data


@settings(max_examples=400)
@given(
    damaged() | values.map(lambda value: json.dumps(value).encode()),
    st.sampled_from(["evidence", "fact_checks"]),
)
def test_a_download_is_read_as_storable_text_or_refused(data, shelf):
    with suppress(BadInput):
        content = parsing.parse_bytes("x", data, "http://a.example/x", shelf)
        for entry in content.entries:
            texts = [entry.id, entry.title, entry.text, entry.url, content.title]
            assert all(text == storable(text) for text in texts if text)


@settings(max_examples=500)
@given(prose | st.text(max_size=40))
def test_any_sentence_can_be_read(text):
    for read in (quantities.quantities, dates.periods, measures.measures):
        assert isinstance(read(text), list)
    claim = parsed(text)
    assert len(claim.frames) == len(claim.sentences) <= len(claim.parts)
    assert all(name.span.of(text).strip() for name in claim.names)
    assert all(figure.end <= len(text) for figure in claim.figures)
    assert claim.subject.end <= len(text)
    assert all(day.span.of(text) for day in dates.relative_dates(text, date(2024, 2, 29)))
    assert all(span.of(text).strip() for span in passages(text))
    assert (moment := dates.stated_date(text)) is None or moment.tzinfo


@given(st.text("ab.:/[]@%#1é \x00", max_size=12))
def test_any_header_or_address_can_be_read(text):
    assert guard.refusal(text, None, Settings()) is not None
    assert isinstance(guard.bearer(f"Basic {text}"), str | None)
    assert all(isinstance(read(f"http://{text}"), str | None) for read in (source_of, page_key))


@given(st.integers(1, 2 * limits.NESTING), st.text('[]{}"\\', max_size=200))
def test_nesting_is_measured_outside_strings(depth, text):
    nested = "[" * depth + json.dumps(text) + "]" * depth
    assert is_too_nested(nested.encode()) == (depth > limits.NESTING)


def test_a_batch_or_feed_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 2)
    assert len(records.read_claims("claim\na\nb", Claim)) == 2
    with pytest.raises(BadInput, match="more than 2 rows"):
        records.read_claims("claim\na\nb\nc", Claim)
    with pytest.raises(BadInput, match="more than 10,000 entries"):
        formats.parse_xml_feed("<rss><channel>" + "<item></item>" * 10_001, None)
    with pytest.raises(BadInput, match="more than 10,000 entries"):
        formats.parse_json_feed({"items": [{}] * 10_001}, None, 0)


def test_an_emoji_written_as_two_halves_is_one_character():
    title = "&#55357;&#xDE00; &#xD800; &#99999999999; &#x2019;"
    _, (entry,) = formats.parse_xml_feed(f"<rss><channel><item><title>{title}</title></item>", None)
    assert entry.title == "😀 \ufffd \ufffd ’"


def test_a_feed_that_is_listed_under_its_address_has_no_key_in_its_title():
    url = "https://ann:secret@example.org/feed?api_key=abc"
    (feed,) = opml.parse_opml(opml.write_opml([("", url)]))
    assert (feed.title, feed.url) == ("https://example.org/feed", url)
