"""Cut-offs on the models' outputs. They suit the default models, and others may need their own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ComparisonScale:
    """For reading a clause against another report. Chosen on `basil` train.

    Its 128 planted errors are too few to tune on: plant more in its other articles.

    *Nearness* is the embedder's cosine plus the share of the clause's rarer words that the report's
    sentences have, from 0 to 2. The rest are an NLI model's chances, from 0 to 1.
    """

    worth_reading: float = 0.7  # nearness below which no support is looked for
    least_cosine: float = 0.33  # the same for the embedder's part of it
    plainly_near: float = 1.0  # nearness at which the small model's word is taken for support
    plainly_entailed: float = 0.8  # the support that it must then give
    doubt: float = 0.03  # contradiction from it at which the large one is asked after all
    same_remark: float = 1.05  # nearness at which two speakers are credited with one remark
    quoted_coverage: float = 0.45  # the share of a quotation's words that its support must have
    sentence_coverage: float = 0.33  # the share of its whole sentence's words that support needs
    paraphrase: float = 0.7  # the cosine at which it needs none
    confirmed: float = 0.6  # support from the large model
    entailed: float = 0.35  # support from it that rules a discrepancy out
    leaning: float = 0.005  # support from the small model at which the large one is asked

    # Another figure, day or name. The clause is read as written, and with the source's put in.
    suspect: float = 0.03  # contradiction from the small model at which a name is looked into
    contradicted: float = 0.6  # as written
    mended: float = 0.15  # the most contradiction that may be left afterwards
    borne_out: float = 0.3  # support afterwards that shows the two to be about the same thing
    long_shot: float = 0.6  # the same, where the words around the two details show little
    name_likeness: float = 0.4  # without such support, the likeness of the words around two names
    same_wording: float = 0.7  # the share of the clause's words at which no mending is needed
    least_contradiction: float = 0.03  # as written, however well the other version fits
    insisted_nearness: float = 1.1  # for a name or a day that the article gives more than once
    same_slot: float = 0.55  # the likeness of the words around two details that speaks for itself
    slot_nearness: float = 0.8  # the nearness that must go with it

    # Any other opposite, which code cannot show to differ.
    opposite_nearness: float = 0.72
    opposite_suspect: float = 0.5  # contradiction from the small model, read both ways round
    opposite: float = 0.98  # the same from the large one
    opposite_in_context: float = 0.7  # from the large one, with the source's other near sentences
    # The same, where each sentence is the other's best match.
    mutual_nearness: float = 0.5
    mutual_cosine: float = 0.4
    mutual_opposite: float = 0.9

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
