"""Cut-offs on the models' outputs. They suit the default models, and others may need their own.

`doctor` says when another model is in use.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class RelevanceScale:
    """Cut-offs on the reranker's raw scores, which run from about -11 to 11."""

    minimum: float = -6.0  # a passage below this is not read
    worth_asking: float = -4.0  # below this, the large NLI model changed no verdict
    may_decide: float = -2.0  # a new passage above this always earns its claim a revisit
    related: float = 0.0  # a passage above this is shown, though it decides nothing
    guessed: float = 3.0  # given to the first of an unscored ranking; too low for a conflict
    strong: float = 4.0  # a passage above this is plainly on the claim
    tailed_off: float = 6.0  # reranking stops once the latest are this far behind the best
    far_behind: float = 8.0  # a passage this far behind the best is not read
    of_a_word: float = 4.0  # what a passage gains for each word of the claim that it alone has
    matching: float = 0.7  # the closeness, from 0 to 1, at which a related fact-check is shown
    repeat_cosine: float = 0.5  # the cosine at which a live sentence is read against fact-checks
    cost: float = 0.5  # the log-odds that a stance loses for each unit behind the best passage


RELEVANCE = RelevanceScale()


@dataclass(frozen=True)
class StanceScale:
    """Cut-offs on an NLI model's chance, from 0 to 1, that a passage takes a side on a claim."""

    unlikely: float = 0.1
    likely: float = 0.5  # the passage takes that side, and may be quoted for it
    clear: float = 0.8  # a passage can overtake another source, or put sources in conflict
    firm: float = 0.9  # the reader can vouch for a name, or an LLM's quote dispute a verdict


STANCES = StanceScale()


@dataclass(frozen=True)
class VerdictScale:
    """Cut-offs on the verdict model's chances, chosen by cross-validation on its training sets."""

    supported: float = 0.6  # the least chance at which a claim is called supported
    supported_by_a_row: float = 0.8  # a table's row leaves more unsaid; chosen on `infotabs` train
    refuted: float = 0.65  # higher, since calling a true claim false is the worst error
    leaning: float = 0.35  # the least chance at which undecided evidence is said to lean
    sure: float = 0.8  # no live search is needed, and a refutation caps a report's score
    settled: float = 0.85  # nothing more is read

    least_strength: float = -1.0  # a stance's log-odds, less its passage's cost, to be quoted
    conflict_coverage: float = 0.5  # the share of what is claimed that the other side must mention

    # Assumed, and not fitted: no labelled set says how often these are right.
    mixed: float = 0.6  # sources in conflict, or a claim that is true in part
    fact_check: float = 0.9  # a fact-checker's rating that is reused
    table: float = 0.9  # a sum on a statistical table
    one_report: float = 0.75  # a story's verdict that rests on one independent source
    several_reports: float = 0.9
    misheard: float = 0.5  # the cap, where the figure or name at fault was transcribed
    citation: float = 0.75  # an LLM's quote: below `sure`, so that no sure verdict needs an LLM


VERDICTS = VerdictScale()


@dataclass(frozen=True)
class ReadingScale:
    """Cut-offs for reading a sentence against a source, chosen on `basil` and `ecb` train."""

    worth_reading: float = 0.5  # the search score, from 0 to 2, below which a source is not read
    worth_another: float = 0.85  # what a further report must score
    worth_adding: float = 0.42  # what a further sentence of the source must score
    same_slot: float = 0.7  # the overlap of the words around two figures at which code decides
    flagged: float = 0.86  # the fitted chance of a contradiction at which a clause is flagged
    # The fitted chance that a source has every word. It is low, since a supported clause may have
    # a minor word that is marked as unsupported, though never a figure, a name or a date.
    supported: float = 0.12


READING = ReadingScale()


@dataclass(frozen=True)
class DraftScale:
    """Cut-offs for reading a draft against its own sources, chosen on `defacto` train."""

    absent: float = 0.15  # the chance of being confirmed below which no source has a word
    flagged: float = 0.8  # lower than for a story, since no source is of another occasion
    # How far the source must confirm the rest of a sentence to correct a part of it. Below this it
    # is mostly about something else, and the words are only unverified. Chosen on news train.
    same_matter: float = 0.7


DRAFTS = DraftScale()


@dataclass(frozen=True)
class HeadlineScale:
    """Cut-offs for matching an article with headlines, chosen on `ecb` and `basil` train."""

    weight_of_words: float = 0.5
    least_words: int = 5
    worth_fetching: float = 0.75
    worth_listing: float = 0.71  # the cosine at which one is listed unread


HEADLINES = HeadlineScale()


@dataclass(frozen=True)
class OmissionScale:
    """Cut-offs for what an article leaves out, chosen by reading `ecb` and `basil` train."""

    retold: float = 0.62  # the cosine at which two reports' sentences may be one fact
    least_shared: int = 4  # the words that they must then share
    covered: float = 0.5  # the share of those words at which the article is taken to have it
    near: float = 0.65  # the cosine at which one of the article's sentences is


OMISSIONS = OmissionScale()


@dataclass(frozen=True)
class StoryScale:
    """Cut-offs for stories, chosen on `ecb`, `basil` and `spark` train."""

    same_subject: float = 0.55  # the least cosine at which dates count; 99% of true pairs reach it
    weight_of_figures: float = 0.75  # what having all their figures in common adds to two openings
    weight_of_dates: float = 0.3  # what it adds that both are dated, and so known to be close
    same_event: float = 1.18  # the likeness at which a report joins a story
    same_story: float = 1.14  # the mean likeness at which two stories that it fits are merged
    same_fact: float = 0.75  # the cosine at which two claims of a story may be one fact
    same_place: float = 0.2  # the overlap of the words around two versions of one fact
    retold: float = 0.6  # the overlap, or the search score and share confirmed, of one fact retold
    sure: float = 0.95  # the chance at which another name or wording is a story's discrepancy


STORIES = StoryScale()
