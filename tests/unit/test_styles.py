"""Which words a page's own CSS hides."""

import pytest

from claimstream.ingestors.pages.markup import html_to_text


def shown(sheet, style=""):
    words = f"<p>It cost <span class='old' style='{style}'>9 </span>4.</p>"
    return html_to_text(f"<style>{sheet}</style>{words}")


@pytest.mark.parametrize(
    "sheet",
    [
        '.old { content: "}"; display: none }',
        '.quote::before { content: "{" } .old { display: none }',
        '.a { content: "/*" } .old { display: none } .b { content: "*/" }',
        ".old { display: none !important; display: inline }",
        ".old { DISPLAY : None ! important }",
        ".old { display: none; a { color: red } }",
        "@import url(a.css); @layer base { .old { display: none } }",
        "@media screen { .old { text-decoration: line-through } }",
        "<!-- .old { display: none } -->",
        ".old { display: none } .deep { clip: " + "(" * 5_000,
    ],
    ids=lambda sheet: sheet[:50],
)
def test_a_rule_hides_words_however_it_is_written(sheet):
    assert shown(sheet) == "It cost 4."


@pytest.mark.parametrize(
    ("sheet", "style"),
    [
        ("@media print { .old { display: none } }", ""),
        (".old { display: none } @media (min-width: 40em) { .old { display: inline } }", ""),
        (".menu { .old { display: none } }", ""),
        ('.old { background: url("a;display:none;") }', ""),
        ("", "/* color: red; display: none; */"),
        ("", "clip: " + "(" * 5_000),
    ],
    ids=lambda text: text[:50],
)
def test_words_that_may_show_are_kept(sheet, style):
    assert shown(sheet, style) == "It cost 9 4."
