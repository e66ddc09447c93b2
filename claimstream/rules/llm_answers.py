"""The forms of LLMs' answers. Nothing in an answer is taken on trust."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from claimstream.schemas.verdicts import Label, Severity

QUOTES = 3
"""The most quotes that are read from one LLM's judgement of one claim."""


class Form(BaseModel):
    """Strict schemas need every field required and no others. Some services refuse any bounds."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class FoundClaim(Form):
    claim: str
    quote: str


class Decomposition(Form):
    claims: list[FoundClaim]


class FoundAlert(Form):
    kind: Literal[
        "loaded_language", "emotional_manipulation", "conspiracy", "one_sided", "cherry_picking"
    ]
    severity: Severity
    quote: str


class FoundFallacy(Form):
    kind: Literal[
        "ad_hominem",
        "ad_populum",
        "appeal_to_authority",
        "appeal_to_emotion",
        "circular_reasoning",
        "false_causality",
        "false_dilemma",
        "faulty_generalization",
        "slippery_slope",
        "straw_man",
    ]
    quote: str


class Tone(Form):
    alerts: list[FoundAlert]
    fallacies: list[FoundFallacy]


class FoundCitation(Form):
    source: int
    quote: str
    stance: Literal["supports", "refutes"]


class Judgement(Form):
    claim: int
    citations: list[FoundCitation]
    verdict: Label
    confidence: float


class Judgements(Form):
    judgements: list[Judgement]


class Rank(Form):
    passage: int


class Ranking(Form):
    ranking: list[Rank]
