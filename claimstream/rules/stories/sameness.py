"""Whether two details, in sentences about one thing, are the same or really differ."""

from claimstream.rules.stories.clauses import Clause
from claimstream.rules.stories.pairing import Pairing, Source
from claimstream.text.details import Detail
from claimstream.text.names import same_name
from claimstream.text.numbers.figures import Agreement, agreement
from claimstream.text.references import Reference
from claimstream.text.words import stem


def compare(claimed: Detail, stated: Detail) -> Agreement:
    """Say whether two details agree or differ. Details of different kinds are "unclear"."""
    if claimed.kind != stated.kind:
        return "unclear"
    if claimed.kind == "name":
        of_people = "person" in (claimed.sort, stated.sort)
        return "agrees" if same_name(claimed.key, stated.key, of_people=of_people) else "differs"
    if claimed.figure and stated.figure:
        if claimed.sort != stated.sort:
            return "unclear"
        one_way = agreement(claimed.figure, stated.figure)
        # Either outlet may be the one that rounded.
        other_way = agreement(stated.figure, claimed.figure)
        same = (claimed.figure.low, claimed.figure.high) == (stated.figure.low, stated.figure.high)
        if same or one_way == "agrees":
            return "agrees"
        return "differs" if one_way == other_way == "differs" else "unclear"
    if claimed.key == stated.key[: len(claimed.key)]:
        return "agrees"
    return "unclear" if stated.key == claimed.key[: len(stated.key)] else "differs"


def is_accounted_for(pairing: Pairing, source: Source) -> bool:
    """Whether the source has each of the clause's details. A name or a day may be elsewhere."""
    premise = [detail for place in pairing.premise for detail in source.sentences[place].details]
    return all(
        any(compare(claimed, stated) == "agrees" for stated in premise)
        if claimed.figure
        else is_known(claimed, source)
        for claimed in pairing.clause.details
    )


def with_their_figures(pairing: Pairing, source: Source) -> str:
    """The clause, with each figure that agrees as the source writes it.

    An NLI model would take "$4 million" and "$3.98 million" for a contradiction.
    """
    clause, changes = pairing.clause, []
    stated = [
        (detail, detail.span.of(source.sentences[place].text))
        for place in pairing.premise
        for detail in source.sentences[place].details
    ]
    for claimed in clause.details:
        agreeing = [words for detail, words in stated if compare(claimed, detail) == "agrees"]
        if claimed.figure and agreeing and claimed.span.of(clause.sentence.text) not in agreeing:
            changes.append(Reference(claimed.span, agreeing[0], agreeing[0]))
    return clause.wording(clause.said, *changes)


def is_about_another(clause: Clause, claimed: Detail, source: Source) -> bool:
    """Whether the clause names someone, besides that detail, whom the source does not."""
    parts = [*clause.segment.borrowed, clause.said]
    return any(
        detail != claimed and detail.sort == "person" and not is_known(detail, source)
        for detail in clause.sentence.details
        if any(part.holds(detail.span) for part in parts)
    )


def is_known(claimed: Detail, source: Source) -> bool:
    """Whether the source has the detail anywhere."""
    # The parser may take "Rebels" for a name in one report, and miss a real name in another.
    if claimed.sort == "body" and source.has_words(map(stem, claimed.key)):
        return True
    return any(
        compare(claimed, stated) == "agrees"
        for sentence in source.sentences
        for stated in sentence.details
    )
