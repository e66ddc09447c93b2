"""Which revision of a model is taken from the Hugging Face hub."""

import logging
import sys
from collections.abc import Callable
from typing import TypeVar

log = logging.getLogger(__name__)

Result = TypeVar("Result")

PINNED = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": (
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": (
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
    ),
}
"""The default models, as they were when the weights and the cut-offs were fitted."""


def revisions_of(name: str) -> list[str]:
    """The revisions to try, best first. An old memory may have been embedded with `main`."""
    return [PINNED[name], "main"] if name in PINNED else ["main"]


def download(name: str, fetch: Callable[[str], Result]) -> Result:
    """Fetch the pinned revision, or `main` from a mirror that has nothing else."""
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    log.info("Downloading %s (first use only)", name)
    if not sys.stderr.isatty():
        disable_progress_bars()
    if name in PINNED:
        from huggingface_hub import model_info

        try:
            model_info(name, revision=PINNED[name])
        except HfHubHTTPError as error:
            if error.response.status_code != 404:
                raise
            log.warning("The hub lacks the tested revision of %s, so its newest is used", name)
        else:
            return fetch(PINNED[name])
    return fetch("main")
