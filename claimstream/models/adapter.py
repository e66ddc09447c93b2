"""The reader's adapter: what turns the small NLI model into one that marks words.

It holds two low-rank factors, `down` and `up`, for each adapted layer, and the head `marks`. The
head gives each token four logits: confirmed, missing and contradicted, and that of a rival.
"""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claimstream.errors import SetupError, first_line
from claimstream.models.linear import SHIPPED
from claimstream.schemas.readings import Entailment, Marks, Pair
from claimstream.text.words import WORD

if TYPE_CHECKING:
    from tokenizers import Encoding

    from claimstream.models.cpu.checkpoint import Checkpoint

FILE = "reader.safetensors"
DIGITS = 4


def in_use(folder: Path) -> Path:
    """Return the adapter in the folder if it has one, else the shipped one."""
    return folder / FILE if (folder / FILE).exists() else SHIPPED / FILE


@cache
def digest_of(adapter: Path) -> str:
    return hashlib.sha256(adapter.read_bytes()).hexdigest()[:16]


def fits(adapter: Path, checkpoint: "Checkpoint") -> bool:
    """Whether the adapter was trained on this very model."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(adapter, "np") as file:
            base = (file.metadata() or {}).get("base")
    except SafetensorError as error:
        raise SetupError(f"cannot read the weights in {adapter}: {first_line(error)}") from error
    return checkpoint.is_classifier and checkpoint.is_deberta and base == checkpoint.fingerprint


def as_marks(stance: Entailment, pair: Pair, tokens: "Encoding", logits: NDArray[Any]) -> Marks:
    """Turn the head's logits for each token into chances for each word."""
    theirs, ours = (pooling(tokens, side, text) for side, text in enumerate(pair))
    # A word that was cut off the end has no tokens, and so counts as missing.
    odds = np.exp(ours @ logits[:, :3]) * np.where(ours.any(1, keepdims=True), 1, [0, 1, 0])
    chances = odds / odds.sum(1, keepdims=True)
    rivals = theirs.any(1) / (1 + np.exp(-theirs @ logits[:, 3]))
    return Marks(
        supports=stance.supports,
        refutes=stance.refutes,
        confirmed=_rounded(chances[:, 0]),
        contradicted=_rounded(chances[:, 2]),
        rivals=_rounded(rivals),
    )


def pooling(tokens: "Encoding", side: int, text: str) -> NDArray[Any]:
    """Return a row for each word of one text of a pair, which averages that word's tokens."""
    words = np.array([word.span() for word in WORD.finditer(text)]).reshape(-1, 2)
    starts, ends = np.array(tokens.offsets).T
    is_of_side = np.array([given == side for given in tokens.sequence_ids])
    holds = (starts < words[:, 1:]) & (words[:, :1] < ends) & is_of_side
    return np.asarray(holds / np.maximum(holds.sum(1, keepdims=True), 1), np.float32)


def _rounded(chances: Sequence[float]) -> list[float]:
    return [round(float(chance), DIGITS) for chance in chances]
