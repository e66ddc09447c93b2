"""What is left of a form's line once its unticked options are taken out."""

import pytest

from claimstream.ingestors.pages.tick_boxes import with_plain_boxes, without_unticked
from claimstream.ingestors.parsing import parse_text
from claimstream.text.rebuttals import without_declined


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("☐ It is safe. It is clean.", ""),
        ("- ☐ It is safe; it is clean.", ""),
        ("It is safe. ☐", ""),
        ("☒ It is open. ☐ It is safe.", "☒ It is open."),
        ("It is safe. ☐ Yes ☒ No", "It is safe: ☒ No"),
        ("Is it safe? Yes ☐ No ☒", "Is it safe: ☒ No"),
        ("It is safe Yes ☒ No ☐", "It is safe: ☒ Yes"),
        ("It opened in 1930. It is safe. ☐ Yes ☐ No", "It opened in 1930."),
        ("- It is safe: ☐", ""),
        ("- ☐: It is safe", ""),
        ("- Rule: The lido is safe; Met: ☐; Seen: May", ""),
        ("- Rule: The lido is safe; Yes: ☐; No: ☒", "- Rule: The lido is safe; No: ☒"),
        ("- Pool: Skelby; Opened: 1930; Heated: ☐", "- Pool: Skelby; Opened: 1930"),
    ],
)
def test_only_ticked_options_are_kept(line, kept):
    assert without_unticked(line) == kept


@pytest.mark.parametrize("box", ["☐", "<input type='checkbox' disabled>"])
def test_a_page_does_not_assert_an_unticked_line(box):
    prose = "<p>The inspector came to the lido in May, and she stayed there all day long.</p>" * 5
    page = f"<html><body><article>{prose}<ul><li>{box} It is safe.<li>It is open.</ul></article>"
    (entry,) = parse_text("lido.html", page, None, None).entries
    assert "It is open." in entry.text and "safe" not in entry.text


def test_a_square_is_a_bullet_unless_others_are_ticked():
    assert with_plain_boxes("❑ Lanes", among_ticks=False) == "❑ Lanes"
    assert with_plain_boxes("❑ Lanes", among_ticks=True) == "☐ Lanes"


@pytest.mark.parametrize("box", ["[ ]", "- [ ]", "□"])
def test_a_text_does_not_assert_a_line_after_a_typed_box(box):
    (entry,) = parse_text("lido.md", f"☑ It is open.\n\n{box} It is safe.", None, None).entries
    assert entry.text == "☑ It is open."


@pytest.mark.parametrize(
    ("text", "asserted"),
    [
        ("It is open. The lido is safe: ☒ No", "It is open."),
        ("The lido is safe. ☒ Not known", ""),
        ("- Item: The lido is safe.; No: ☒", ""),
        ("- Item: The lido is safe.; False: X; Seen: May", ""),
        ("- Pool: Skelby; Built: 1930; Heated: ☒ No", "- Pool: Skelby; Built: 1930"),
        ("- Item: The lido is safe.; Yes: ☒", "- Item: The lido is safe.; Yes: ☒"),
        ("It is safe. ☒ No one was hurt.", "It is safe. ☒ No one was hurt."),
    ],
)
def test_what_a_form_answers_with_no_is_not_asserted(text, asserted):
    assert without_declined(text) == asserted
