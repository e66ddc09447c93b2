"""Cut-offs on the models' outputs. They suit the default models, and others may need their own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ComparisonScale:
    """For reading a clause against another report. Chosen on `basil` train.

    *Nearness* is the embedder's cosine plus the share of the clause's rarer words that the report's
    sentences have, from 0 to 2. The rest are an NLI model's chances, from 0 to 1.
    """

    worth_searching: float = 0.65  # nearness below which not even the details are compared
    worth_reading: float = 0.85  # nearness below which no support is looked for
    plainly_near: float = 1.15  # nearness at which the small model's word is taken for support
    entailed: float = 0.5
    leaning: float = 0.02  # support from the small model at which the large one is asked
    suspect: float = 0.04  # contradiction from the small model at which a correction is tried
    contradicted: float = 0.6  # for another figure, day or name
    reversed: float = 0.95  # for any other word, which code cannot show to differ
    mended: float = 0.3  # the most contradiction that may be left once the correction is made
    confidence_of_one: float = 0.75  # of a verdict that rests on one independent source
    confidence_of_several: float = 0.9


COMPARISON = ComparisonScale()


@dataclass(frozen=True)
class StoryScale:
    """On the embedder's cosines. Chosen on `basil` train and `spark` train in one memory."""

    weight_of_names: float = 0.5  # what having all their names in common adds to two openings
    same_event: float = 0.65  # the sum at which two openings are of one event
    same_fact: float = 0.75  # the cosine at which two claims of a story may be one fact


STORIES = StoryScale()
