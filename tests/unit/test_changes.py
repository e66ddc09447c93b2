"""What an edit of an article changes, and which events and facts stay apart."""

import pytest

from claimstream.rules.editions.changes import changes, gains_a_note
from claimstream.rules.reading.version import are_one_version
from claimstream.rules.stories import membership
from claimstream.rules.stories.membership import Neighbour, Opening
from claimstream.rules.stories.wordings import Wording, regrouping

TEXT = (
    "The harbour was calm. On Monday the mayor, Ann Orr, paid seven divers £7.5 million. "
    "“It was a fair price for the work,” she said. The wreck was raised."
)


def facts_changed(old, new):
    edited = TEXT.replace(old, new)
    return [
        (was.words.of(TEXT), now.words.of(edited))
        for was, now, is_of_a_fact in changes(TEXT, edited)
        if is_of_a_fact
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("£7.5 million", "£5.7 million"), ("Ann", "Eve"), ("Monday", "Friday"), ("fair", "mad")],
)
def test_a_figure_a_name_a_day_and_a_quotation_are_facts(old, new):
    assert facts_changed(old, new) == [(old, new)]


def test_a_not_that_is_put_in_is_shown_with_its_neighbours():
    assert facts_changed("was raised", "was not raised") == [("was raised", "was not raised")]


@pytest.mark.parametrize(
    ("old", "new"),
    [("seven", "7"), ("calm", "still"), ("The wreck", "A wreck"), ("Ann Orr", "Ms Ann Orr")],
)
def test_a_change_of_style_is_no_change_of_fact(old, new):
    assert facts_changed(old, new) == []


def test_only_a_note_that_is_new_counts():
    noted = f"{TEXT} Correction: an earlier version had another price."
    assert gains_a_note(TEXT, noted) and not gains_a_note(noted, noted.replace("Ann", "Eve"))


def quake(story, names, figures):
    return Neighbour([1.0], names.split(), figures.split(), None, id=story, story_id=story)


def test_like_words_with_other_names_and_figures_are_another_event():
    ours = Opening([0.75], ["indonesia", "aceh", "bireun", "meriah"], ["6.1", "Tuesday"], None)
    same = quake("same", "indonesia aceh bireun takengon", "6.1 Tuesday")
    other = quake("other", "indonesia papua manokwari sorong", "7.6 Sunday")
    assert membership.stories_for(ours, [other, same]) == ["same"]


@pytest.mark.parametrize(("cosine", "joined"), [(0.5, []), (0.6, ["story"])])
def test_one_towns_names_do_not_join_news_on_two_subjects(cosine, joined):
    ours = Opening([1.0], ["gullhaven", "orrowmer"], [], None)
    other = Neighbour([cosine], ["gullhaven", "tessel"], [], None, id="report", story_id="story")
    assert membership.stories_for(ours, [other], is_current=True) == joined


def wording(name, cluster):
    about = {"text": name, "check_id": name, "document_id": name, "worth": 1, "story_finding": None}
    return Wording(claim_id=name, cluster=cluster, **about)


def test_a_wording_joins_one_row_and_does_not_chain_two_together():
    own = wording("own", "own")
    others = [
        wording(f"{row}{n}", row)
        for row, size in (("a", 2), ("b", 2), ("c", 4))
        for n in range(size)
    ]
    cosines = [0.9, 0.9, 0.9, 0.1, 0.9, 0.1, 0.1, 0.1]
    assert regrouping(own, [own, *others], [1, *cosines]).joins == ["a0", "a1"]


@pytest.mark.parametrize(
    ("first", "other", "is_one"),
    [
        ("Ten", "at least 10", True),
        ("£7.5 million", "£5.7 million", False),
        ("Orr", "Ann Orr", True),
    ],
)
def test_versions_are_one_if_one_only_has_more_words(first, other, is_one):
    assert are_one_version(first, other) == is_one
