"""A page is read as a person sees it."""

import json
from datetime import UTC, datetime

import pytest

from claimstream.ingestors.feeds.formats import parse_xml_feed
from claimstream.ingestors.pages.article import parse_page
from claimstream.ingestors.pages.markup import html_to_text
from claimstream.text.sentences import headed_passages

PROSE = [
    "The keepers of Skerry Light were withdrawn in the spring, after the lamp was converted to run "
    "on solar panels and a bank of batteries in the old oil store.",
    "Their cottages have been let to a bird observatory, whose wardens count the puffins each June "
    "and ring whatever migrants the autumn gales bring down.",
    "A boat still calls once a month with water and post, when the swell at the landing allows it, "
    "and takes away the rubbish and the logbooks.",
    "The trust that owns the island hopes to open the tower to visitors, but must first replace "
    "the iron stair, which has rusted through in several places.",
    "An appeal for the money has so far raised a third of what is needed, most of it from the "
    "families of the men who once served on the rock.",
]
P = [f"<p>{paragraph}</p>" for paragraph in PROSE]
HEADLINE = "<h1>Skerry Light</h1>"


def page(body, head=""):
    html = f"<html><head><title>Skerry Light</title>{head}</head><body>{body}</body></html>"
    return parse_page(html, None)


def article(middle="", head=""):
    return page(f"<article>{HEADLINE}{P[0]}{P[1]}{middle}{P[2]}</article>", head)


def read(middle, head=""):
    """What becomes of some markup in the middle of an article."""
    first, second, third, *rest, last = article(middle, head).text.split("\n\n")
    assert [first, second, third, last] == ["Skerry Light", *PROSE[:3]]
    return rest


SHEET = """<style>/* } */ .gone, p.other { display: none } #old { text-decoration: line-through }
    @media (max-width: 600px) { .wide { display: none } } .tab { display: none }
    .open .tab { display: block }</style>"""


@pytest.mark.parametrize(
    "unseen",
    [
        "<del>nine</del>",
        "<s><b>nine</b></s>",
        "<strike>nine</strike>",
        '<span style="TEXT-DECORATION: red line-through">nine</span>',
        '<span class="line-through">nine</span>',
        '<span id="old">nine</span>',
        "<span hidden>nine</span>",
        '<b style="display : none !important">nine</b>',
        '<span style="visibility:hidden">nine</span>',
        '<span style="opacity:0">nine</span>',
        '<span style="font-size:0px">nine</span>',
        '<span style="position:absolute;left:-9999px">nine</span>',
        '<span style="clip:rect(1px, 1px, 1px, 1px)">nine</span>',
        '<span class="sr-only">nine</span>',
        '<span class="a gone">nine</span>',
    ],
)
def test_struck_and_hidden_words_are_left_out(unseen):
    sentence = f"<p>The lamp has {unseen} two lenses.</p>"
    assert read(sentence, SHEET) == ["The lamp has two lenses."]
    assert html_to_text(SHEET + sentence) == "The lamp has two lenses."


@pytest.mark.parametrize(
    "seen",
    [
        "<ins>two</ins>",
        '<span class="wide">two</span>',
        '<span class="tab">two</span>',
        '<span style="opacity:0.8">two</span>',
        '<span style="opacity:0;transform:scale(2)">two</span>',
        '<span aria-hidden="true">two</span><span class="visually-hidden">2</span>',
        "<b></b>two",
        "<span><i><img src='a.png'></i></span>two",
        "<em><svg><title>icon</title></svg></em>two",
        "<time>two</time>",
        "<button>two</button>",
        '<span class="metadata-link">two</span>',
        "\n<a href='/a'>\ntwo</a>\n",
    ],
)
def test_what_a_reader_sees_stays_in_its_sentence(seen):
    assert read(f"<p>The lamp has {seen} lenses.</p>", SHEET) == ["The lamp has two lenses."]


def test_a_reference_to_a_control_character_is_a_space():
    assert html_to_text("<table><tr><th>A&#1;B<th>C<tr><td>1<td>2</table>") == "- A B: 1; C: 2"


def test_an_article_that_a_script_reveals_is_read():
    assert PROSE[2] in page(f"<div hidden>{HEADLINE}{''.join(P)}</div>").text


def test_a_feed_asserts_no_struck_or_hidden_words():
    html = (
        "<h2>Lamp</h2><p>It has <s>9</s> <i hidden>8</i> 2 lenses.</p><ul><li><p>Red</p></li></ul>"
    )
    feed = (
        f"<rss><channel><item><description><![CDATA[{html}]]></description></item></channel></rss>"
    )
    assert parse_xml_feed(feed, None)[1][0].text == "## Lamp\n\nIt has 2 lenses.\n\n- Red"


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ('31<sup><a href="#n2">2</a></sup> steps', "31 steps"),
        ('10<a href="#n2"><sup>2</sup></a> steps', "10 steps"),
        ('31<a href="#n2">2</a> steps', "31 steps"),
        ("31<sup>2</sup> steps", "31 steps"),
        ("31<sup>2,3</sup> steps", "31 steps"),
        ("31<sup>[12]</sup><sup>†</sup> steps", "31 steps"),
        ('31<sup>[<a href="#n2">2</a>]</sup> steps', "31 steps"),
        ('31<span style="vertical-align: super">2</span> steps', "31 steps"),
        ("stood since 1871.<sup>4</sup> It is old", "stood since 1871. It is old"),
        ("a beam<sup>2</sup> too", "a beam too"),
        ("40 m<sup>2</sup> and 3km<sup>3</sup>", "40 m² and 3km³"),
        ("cost £3m<sup>2</sup>", "cost £3m"),
        ("10<sup>6</sup> candles", "10^6 candles"),
        ("its 1<sup>st</sup> lamp", "its 1st lamp"),
        ("1<sup>1</sup>/<sub>2</sub> lamps", "1 1/2 lamps"),
        ("cost $19<sup>99</sup>", "cost $19.99"),
        ('room <a href="#r2">2</a> too', "room 2 too"),
    ],
)
def test_a_footnote_mark_is_not_a_digit(marked, plain):
    assert read(f"<p>The tower has {marked}.</p>") == [f"The tower has {plain}."]


@pytest.mark.parametrize(
    "sentence",
    [
        'It says <a href="/a">the lamp was lit on every night of the year</a>.',
        '<a href="/a">The lamp was lit on every night of the year.</a>',
        '<a href="/a">Gulls</a>, <a href="/b">terns</a> and <a href="/c">skuas</a> nest here.',
        'The trust says that <a href="/a">the lamp was lit on every night of the year</a>',
        'The keeper wrote: <a href="/a">the lamp was lit on every night of the year</a>.',
        "<time>4 May 1871</time> was the first night.",
    ],
)
@pytest.mark.parametrize("box", ["<p>{}</p>", "<div><div><p>{}</p></div></div>"])
def test_a_linked_or_dated_sentence_is_kept(sentence, box):
    assert read(box.format(sentence)) == [html_to_text(sentence)]


def test_a_link_to_another_story_is_not():
    assert not read('<div><p><a href="/a">Ten lighthouses that you can sleep in</a></p></div>')


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('class="article-body"', 'class="article-body"'),
        ('class="post-content"', 'class="post-content post-content--2"'),
        ('class="entry-content"', 'class="story-text-rest"'),
        ('itemprop="articleBody"', 'itemprop="articleBody"'),
        ('class="article-body"', 'class="rest"'),
        ('id="article-body-1"', 'id="article-body-2"'),
    ],
)
@pytest.mark.parametrize(
    "advert", ["<p>Advertisement</p>", '<div class="ad"><p>Buy tar.</p></div>']
)
def test_the_part_after_an_advert_is_kept(first, second, advert):
    opening = f"<section><div {first}>{''.join(P[:3])}</div></section>"
    rest = f"<section><div {second}>{''.join(P[3:])}</div></section>"
    assert page(HEADLINE + opening + advert + rest).text.split("\n\n")[-5:] == PROSE


@pytest.mark.parametrize("other", ["<article>{}</article>", "<div><h1>Appeal</h1>{}</div>"])
def test_the_next_article_is_no_part_of_this_one(other):
    box = '<div class="article-body">{}</div>'
    body = f"<div>{HEADLINE}{box.format(''.join(P[:3]))}</div>{other.format(box.format(P[4]))}"
    assert PROSE[4] not in page(body).text


NOTICE = """<h2>Before you go on</h2>
    <p>We and our 96 partners keep cookies on your device, to choose what to show you.</p>
    <p>You can withdraw your consent whenever you like, from the foot of any page of this site.</p>
    <p>Our partners may combine your personal data with what they have gathered elsewhere.</p>
    <p>If you reject them all, you will see as many adverts as before, but duller ones.</p>"""


@pytest.mark.parametrize(
    "box", ['id="gdpr-wall"', 'role="dialog"', 'class="x1"', 'class="content"']
)
@pytest.mark.parametrize("copies", [1, 6])
def test_a_consent_notice_is_not_the_article(box, copies):
    text = page(f"<div {box}>{NOTICE * copies}</div><div>{HEADLINE}{P[0]}{P[1]}</div>").text
    assert text.removeprefix("Skerry Light\n\n").split("\n\n") == PROSE[:2]


def test_a_report_on_cookies_is_kept():
    report = [
        "The regulator fined the trust for setting cookies without consent.",
        "“We use cookies to count visitors,” the trust said.",
        "We use cookies only to count visitors, the trust said.",
    ]
    assert read("".join(f"<p>{sentence}</p>" for sentence in report)) == report


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (
            "<caption>Lights</caption><tr><th>Rock<th>Height<tr><td>Skerry<td>41<tr><td>Calf<td>",
            ["Lights:", "- Rock: Skerry; Height: 41", "- Rock: Calf"],
        ),
        (
            "<tr><td><b>Rock</b><td>Height<tr><td>Skerry<td>41 m<tr><td>Calf<td>9 m",
            ["- Rock: Skerry; Height: 41 m", "- Rock: Calf; Height: 9 m"],
        ),
        (
            "<tr><td><b>Rock</b><td><b>Colour</b><tr><td>Skerry<td>Red",
            ["- Rock: Skerry; Colour: Red"],
        ),
        (
            "<thead><tr><th rowspan=2>Rock<th colspan=2>Wrecks<tr><th>1870<th>1880</thead>"
            "<tr><th>Skerry<td>4<td>1",
            ["- Rock: Skerry; Wrecks, 1870: 4; Wrecks, 1880: 1"],
        ),
        (
            "<tr><th>Coast<th>Rock<tr><td rowspan=2>North<td>Skerry<tr><td>Calf",
            ["- Coast: North; Rock: Skerry", "- Coast: North; Rock: Calf"],
        ),
        (
            "<tr><td><th>Lit<tr><th colspan=2>North<tr><th>Skerry<td><time>1871</time>",
            ["- North", "- North; Skerry; Lit: 1871"],
        ),
        (
            "<tr><th>Rock<th>Wrecks<tfoot><tr><th>All<th>4</tfoot><tbody><tr><td>Calf<td>4",
            ["- Rock: Calf; Wrecks: 4", "- Rock: All; Wrecks: 4"],
        ),
        ("<tr><td>Rock<td>1870<td>1880<tr><td>Calf<td>4<td>1", ["- Rock: Calf; 1870: 4; 1880: 1"]),
        ("<tr><td>Fares<td><ol><li>Adult £9<li>Dog £1</ol>", ["- Fares: Adult £9, Dog £1"]),
        ("<tr><th>Lit<td>1871<tr><th>Colour<td>Red", ["- Lit: 1871", "- Colour: Red"]),
        (
            "<tr><th>Trip<th>Fare<tr><td>Calf<td><ul><li>Adult £9</li> <li>Dog £1</li></ul>",
            ["- Trip: Calf; Fare: Adult £9, Dog £1"],
        ),
        (
            "<tr><th hidden>Id<th>Rock<th>Was<th>Is<tr><td hidden>7<td>Calf<td><s>8</s><td>9",
            ["- Rock: Calf; Is: 9"],
        ),
    ],
)
def test_a_row_carries_its_header(rows, lines):
    assert read(f"<table>{rows}</table>") == lines


def test_a_table_that_lays_out_the_page_is_read_as_paragraphs():
    body = (
        f"<table><tr><td>Menu</td><td>{''.join(P)}</td></tr><tr><td>A</td><td>B</td></tr></table>"
    )
    assert set(PROSE) <= set(page(body).text.split("\n\n"))


def test_repeated_headers_cannot_swell_a_table_without_limit():
    html = f"<table><tr><th>{'word ' * 2000}<th>B{'<tr><td>1<td>2' * 2000}</table>"
    assert len(html_to_text(html)) < len(html)


def test_a_sections_header_is_its_heading():
    section = "<section><header><h2>Calf</h2></header><p>It floats.</p></section>"
    assert read(section) == ["## Calf", "It floats."]


def test_a_pages_headings_reach_its_passages():
    entry = article(
        "<h2>Tales</h2><h3><b>Calf</b> Rock</h3><p>All false:</p><ul><li>It floats</ul>"
    )
    headings = {span.of(entry.text): above for span, above in headed_passages(entry.text)}
    assert (headings[PROSE[0]], headings["- It floats"]) == ("", "Tales. Calf Rock. All false:")


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


def meta(name, value):
    return f'<meta property="article:{name}_time" content="{value}">'


@pytest.mark.parametrize(
    ("head", "published", "updated"),
    [
        ("", 20, None),
        (meta("published", "2021-05-03T10:00:00Z"), 3, None),
        (meta("published", "2021-05-03T23:30:00-07:00"), 3, None),
        (meta("published", "2021-05-21T01:00:00Z"), 20, None),
        (meta("published", "0001-01-01T00:00:00Z"), 20, None),
        ('<meta name="DC.date" content="2021-05-03">', 3, None),
        (meta("modified", "2021-05-28T10:00:00Z"), 20, 28),
        (
            linked_data(
                **{"@type": "NewsArticle"}, datePublished="2021-05-03", dateModified="2021-05-09"
            ),
            3,
            9,
        ),
    ],
)
def test_a_pages_own_dates_come_before_the_one_in_its_address(head, published, updated):
    entry = article(head=f'<link rel="canonical" href="https://a.example/2021/05/20/light">{head}')
    days = [day and datetime(2021, 5, day, tzinfo=UTC) for day in (published, updated)]
    assert [entry.published_at, entry.updated_at] == days


@pytest.mark.parametrize(
    ("zone", "site", "utc"),
    [
        ("BST", "a.example", "11:00"),
        ("CEST", "a.example", "10:00"),
        ("ACDT", "a.example", "01:30"),
        ("IST", "a.example", "06:30"),
        ("IST", "a.ie", "11:00"),
        ("EDT", "a.example", "16:00"),
        ("GMT+2", "a.example", "10:00"),
        ("+05:30", "a.example", "06:30"),
        ("+0200 (CEST)", "a.example", "10:00"),
        ("XYZT", "a.example", "12:00"),
    ],
)
def test_a_feeds_zones_are_known_by_name(zone, site, utc):
    item = f"<link>https://{site}/a</link><pubDate>Mon, 03 May 2021 12:00:00 {zone}</pubDate>"
    _, (entry,) = parse_xml_feed(f"<rss><channel><item>{item}</item></channel></rss>", None)
    assert entry.published_at.isoformat() == f"2021-05-03T{utc}:00+00:00"


@pytest.mark.parametrize(
    "review",
    [
        linked_data(
            claimReviewed={"name": "Gulls read."}, reviewRating=[{"alternateName": ["False"]}]
        ),
        """<div itemscope itemtype="http://schema.org/ClaimReview">
           <p itemprop="author" itemscope><b itemprop="name">Checker</b></p>
           <meta itemprop="claimReviewed" content="Gulls read.">
           <p itemprop="reviewRating" itemscope><meta itemprop="alternateName" content="False"></p>
           </div>""",
        """<div itemscope><p itemprop="claimReviewed" itemscope><q itemprop="text">Gulls
           read.</q></p><p itemprop="reviewRating">False</p></div>""",
        """<div typeof="ClaimReview"><p property="schema:claimReviewed">Gulls read.</p>
           <p property="reviewRating" typeof="Rating"><b property="name">False</b></p></div>""",
    ],
)
def test_claim_review_is_read_in_each_of_its_forms(review):
    (found,) = article(review).fact_checks
    assert (found.claim, found.rating) == ("Gulls read.", "False")
