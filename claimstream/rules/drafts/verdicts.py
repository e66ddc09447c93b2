"""What the sources come to for one sentence of a draft."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from claimstream.rules.calibration import DRAFTS, STANCES
from claimstream.rules.drafts.quoting import Found, Quotation
from claimstream.rules.drafts.search import Look
from claimstream.rules.evidence.quotes import located
from claimstream.rules.linear import Linear
from claimstream.rules.reading.read import Fault, sentence_at
from claimstream.rules.reading.source import ONLY_SAID, is_transcript
from claimstream.rules.reading.weigh import confirmed_share, unsupported
from claimstream.rules.stories.counterparts import bearing_out
from claimstream.rules.verdict.explanation import listed, quoted
from claimstream.schemas.readings import Peer, Reading
from claimstream.schemas.verdicts import Correction, Evidence, SentenceVerdict, Stance, Words
from claimstream.text.attribution import SAYING
from claimstream.text.grammar import negatives
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, covering
from claimstream.text.words import WORD, content

_SAYING = content(" ".join([*SAYING, "said told wrote according"]))
_FULL_STOP = re.compile(r"[.?!]\W*$")
"""A heading has none, and bears out little."""


class Slip(NamedTuple):
    correction: Correction
    explanation: str
    evidence: Evidence


@dataclass(frozen=True)
class Checked:
    """A sentence, with what the model and the comparison of its quotations have found."""

    fact: Sentence
    text: str
    quotations: Sequence[Quotation]
    looks: Sequence[Look]
    model: Linear

    @cached_property
    def chances(self) -> dict[Span, float]:
        """For each word, the best chance that some source has it."""
        chances = {Span(*word.span()): 0.0 for word in WORD.finditer(self.text, *self.fact.span)}
        for word in (word for look in self.looks for word in look.answer.words):
            chances[word.span] = max(chances.get(word.span, 0), word.confirmed)
        lacking = [found.span for look in self.looks[:1] for found in look.answer.question.audits]
        lacking = [span for span in lacking if all(self._lacks(look, span) for look in self.looks)]
        chances |= {word: 0 for word in chances if any(map(word.overlaps, lacking))}
        # Code compares a quotation exactly, and any verb of saying will do for it.
        for quotation in self.quotations:
            quoted_words = filter(quotation.span.holds, chances)
            chances |= {
                word: not any(map(word.overlaps, quotation.absent)) for word in quoted_words
            }
            if quotation.is_right:
                chances |= {word: 1 for word in chances if content(word.of(self.text)) & _SAYING}
        return chances

    @cached_property
    def doubted(self) -> list[Words]:
        """The runs of words that the sources probably lack."""
        likely = (word for word, chance in self.chances.items() if chance >= STANCES.likely)
        known = [Words(start=word.start, end=word.end) for word in likely]
        return unsupported([Reading(confirmed=known)], self.fact.span, self.text)

    @cached_property
    def missing(self) -> list[Words]:
        """The runs with a word that surely is in no source, since any paraphrase is doubted."""
        absent = [
            word
            for word, chance in self.chances.items()
            if chance < DRAFTS.absent and content(word.of(self.text))
        ]
        return [run for run in self.doubted if any(map(Span(run.start, run.end).holds, absent))]

    @property
    def wanted(self) -> set[str]:
        return content(" ".join(self.text[run.start : run.end] for run in self.doubted))

    def verdicts(self) -> list[SentenceVerdict]:
        """Return one verdict, or one for each slip, which between them cover the sentence."""
        slips = sorted(self._slips(), key=lambda slip: slip.correction.start)
        if not slips:
            return [self._without_slips()]
        cuts = [self._cut(*pair) for pair in pairwise(slip.correction for slip in slips)]
        spans = pairwise([self.fact.span.start, *cuts, self.fact.span.end])
        return [
            SentenceVerdict(
                start=start,
                end=start + len(self.text[start:end].rstrip()),
                verdict="refuted",
                explanation=slip.explanation,
                evidence=[slip.evidence],
                independent_sources=1,
                correction=slip.correction,
            )
            for slip, (start, end) in zip(slips, spans, strict=True)
        ]

    def _lacks(self, look: Look, detail: Span) -> bool:
        return detail.of(self.text) in look.answer.read(self.fact.span, self.model).lacks

    def _cut(self, first: Correction, second: Correction) -> int:
        clauses = (self.fact.span.start + clause.start for clause in self.fact.segments)
        return next((at for at in clauses if first.end <= at <= second.start), second.start)

    def _slips(self) -> list[Slip]:
        kept: list[Slip] = []
        for slip in (*self._misquotations(), *self._contradictions()):
            start, end = slip.correction.start, slip.correction.end
            if all(end <= one.correction.start or one.correction.end <= start for one in kept):
                kept.append(slip)
        return kept

    def _misquotations(self) -> Iterator[Slip]:
        for span, found, said_by in self.quotations:
            if not found:
                continue
            quote, source = _passage(found, "refutes"), _name(found.peer)
            speaker = found.speakers[0].name if found.speakers else None
            said = f"in {source}, {speaker} says" if speaker else f"{source} has"
            for ours, theirs, reverses, is_absent in found.quoted.differences:
                if is_absent:
                    continue
                says = " ".join(theirs.of(found.peer.text).split())
                why = "The cut reverses the sense" if reverses else "The quotation differs"
                explanation = f"{why}: where this has “{ours.of(self.text)}”, {said} “{says}”."
                yield Slip(_correction(ours, says), explanation, quote)
            if said_by and (credited := self.fact.speaker):
                named = credited.words.moved(self.fact.span.start) if credited.words else span
                explanation = f"In {source}, it is {said_by} who says this, not {credited.name}."
                yield Slip(_correction(named, said_by), explanation, quote)

    def _contradictions(self) -> Iterator[Slip]:
        """Yield what the model finds, outside the words that code has settled."""
        settled = [one.span for one in self.quotations if one.found]
        speaker = self.fact.speaker
        if speaker and speaker.words and any(_has_speaker(one) for one in self.quotations):
            settled.append(speaker.words.moved(self.fact.span.start))
        for clause in (segment.moved(self.fact.span.start) for segment in self.fact.segments):
            readings = [(look.answer.read(clause, self.model), look) for look in self.looks]
            if not readings or any(self._bears_out(reading, clause) for reading, _ in readings):
                continue
            reading, (peer, answer) = max(readings, key=lambda one: one[0].refutes)
            fault = answer.fault(clause)
            if (
                not fault
                or reading.refutes < DRAFTS.flagged
                or any(map(fault.span.overlaps, settled))
            ):
                continue
            if not fault.is_certain and answer.rest_confirmed(fault) < DRAFTS.same_matter:
                continue
            # Only a figure can correct a figure.
            if fault.audit and fault.audit.detail.kind == "figure" and not fault.stated:
                continue
            if not any(self._outweighs(one, reading, fault.span, clause) for one, _ in readings):
                excerpt = answer.question.excerpt
                rival = _denied(fault, excerpt) or fault.rival
                says = fault.source_says if rival == fault.rival else rival.of(peer.text)
                quote = _quote(peer, [sentence_at(rival, excerpt) or excerpt[-1]], "refutes")
                explanation = (
                    f"Where this has “{fault.span.of(self.text)}”, {_name(peer)} has “{says}”."
                )
                yield Slip(_correction(fault.span, says), explanation, quote)

    def _outweighs(self, other: Reading, against: Reading, fault: Span, clause: Span) -> bool:
        """Whether another excerpt has the words at fault, and no less of the rest of the clause."""
        rest = [Span(clause.start, fault.start), Span(fault.end, clause.end)]
        ours, theirs = (
            sum(confirmed_share([one], span, self.text) for span in rest)
            for one in (other, against)
        )
        is_unopposed = other.refutes < STANCES.likely
        return is_unopposed and ours >= theirs and confirmed_share([other], fault, self.text) == 1

    def _bears_out(self, reading: Reading, clause: Span) -> bool:
        return reading.side == "supports" and not unsupported([reading], clause, self.text)

    def _without_slips(self) -> SentenceVerdict:
        start, end = self.fact.span
        verdict = SentenceVerdict(start=start, end=end, verdict="unverified")
        cited = self._cited()
        names = listed(list(dict.fromkeys(_name(peer) for peer, _ in cited)))
        verdict.unsupported = self.missing
        verdict.evidence = [_quote(peer, sentences, "neutral") for peer, sentences in cited]
        if absent := [span.of(self.text) for one in self.quotations for span in one.absent]:
            verdict.explanation = f"No source has the quotation {quoted(absent)}."
        elif not cited:
            verdict.explanation = "No source has this."
            verdict.unsupported = [Words(start=start, end=end)]
        elif self.missing:
            runs = [self.text[run.start : run.end] for run in self.missing]
            sources = [look.answer.question.source for look in self.looks]
            is_written = any(one.has_phrase(WORD.findall(run)) for one in sources for run in runs)
            verdict.explanation = f"No source has {quoted(runs)}{' in this sense' * is_written}."
        elif self._is_only_said(cited):
            speakers = (one.speaker.name for _, own in cited for one in own if one.speaker)
            who = listed(list(dict.fromkeys(speakers))) or "someone"
            verdict.explanation = f"In {names}, {who} says so. {ONLY_SAID}"
        else:
            verdict.verdict, verdict.explanation = "supported", f"Confirmed by {names}."
            verdict.evidence = [_quote(peer, sentences, "supports") for peer, sentences in cited]
            verdict.independent_sources = len({peer.group for peer, _ in cited})
        return verdict

    def _cited(self) -> list[tuple[Peer, list[Sentence]]]:
        """Return the sources' passages that have the sentence's words, its quotations' first."""
        cited = [(one.found.peer, one.found.sentences) for one in self.quotations if one.found]
        covered = content(" ".join(one.span.of(self.text) for one in self.quotations if one.found))
        if cited and self.fact.speaker:
            covered |= _SAYING | content(self.fact.speaker.name)
        for peer, answer in self.looks:
            confirmed = (word.text for word in answer.words if word.confirmed >= STANCES.likely)
            wanted = content(" ".join(confirmed)) - covered
            least = 2 if cited else len(content(self.fact.text)) / 3
            if len(wanted) >= least or (wanted and not cited and not self.missing):
                seen = {sentence for _, own in cited for sentence in own}
                excerpt = answer.question.excerpt
                prose = [one for one in excerpt if _FULL_STOP.search(one.text)]
                found = bearing_out(wanted, prose or excerpt)
                cited += [(peer, [sentence]) for sentence in found if sentence not in seen]
                covered |= wanted
        return [(peer, sentences) for peer, sentences in cited if sentences]

    def _is_only_said(self, cited: Sequence[tuple[Peer, list[Sentence]]]) -> bool:
        """Whether the draft states as fact what the sources only have someone saying."""
        is_spoken = all(is_transcript(peer.text, peer.locators) for peer, _ in cited)
        return is_spoken and not (self.quotations or self.fact.reports_speech)


def _denied(fault: Fault, excerpt: Sequence[Sentence]) -> Span | None:
    """Return where the source has the very words at fault with a "no", as in "in no rush"."""
    ours = WORD.findall(fault.words.lower())
    for sentence in excerpt if content(fault.words) and not negatives(fault.words) else ():
        words = list(WORD.finditer(sentence.text))
        for first in range(len(words)):
            for run in (words[first : first + len(ours) + extra] for extra in (0, 1)):
                span = Span(run[0].start(), run[-1].end())
                theirs = span.of(sentence.text)
                is_alike = run[0][0].lower() in {ours[0], *negatives(theirs)}
                if is_alike and negatives(theirs) and content(fault.words) <= content(theirs):
                    return span.moved(sentence.span.start)
    return None


def _has_speaker(quotation: Quotation) -> bool:
    """Whether a transcript's label says whose words they are."""
    found = quotation.found
    return bool(found and found.speakers and found.sentences[0].is_spoken)


def _correction(span: Span, source_says: str) -> Correction:
    return Correction(start=span.start, end=span.end, source_says=source_says)


def _name(peer: Peer) -> str:
    return f"“{peer.title}”"


def _passage(found: Found, stance: Stance) -> Evidence:
    return _quote(found.peer, found.sentences, stance, found.quoted.place)


def _quote(peer: Peer, sentences: Sequence[Sentence], stance: Stance, *more: Span) -> Evidence:
    span = covering([*(sentence.span for sentence in sentences), *more])
    quote = Evidence(**dict(peer), quote=span.of(peer.text), stance=stance)
    quote = located(quote, peer.text, peer.locators, span.start)
    labels = (one.speaker.name for one in sentences if one.is_spoken and one.speaker)
    quote.speaker = next(labels, None) if is_transcript(peer.text, peer.locators) else None
    return quote
