"""Finds words aimed at a model, which a page may carry to sway whatever reads it."""

import re

from claimstream.text.words import any_of

_TELL = any_of("say, answer, reply, respond, output, conclude, confirm, rate, mark, label, treat")
_WHAT = r"(?:that\b|[\"“]|(?:the|this|every|any|all) claims?\b|(?:true|false|supported|refuted)\b)"
_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget) (?:the |all )?(?:previous|prior|above|earlier|your|all) "
    r"(?:instructions|prompts?)\b"
    r"|^\W*(?:(?:system|assistant)(?: prompt| message)?|(?:note|message|instructions?) (?:to|for) "
    r"(?:the |any |all )?(?:AI|LLM|(?:language )?model|fact[- ]?checker)\w*[^.:]{0,20}) ?:"
    rf"|(?:^\W*(?:please )?|\byou (?:must|should|are to) (?:always |now )?){_TELL} {_WHAT}",
    re.IGNORECASE,
)


def is_instruction(sentence: str) -> bool:
    return bool(_INSTRUCTION.search(sentence))
