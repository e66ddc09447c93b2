"""A model's published files, and whether we can convert them."""

import hashlib
import json
import logging
import re
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from safetensors import safe_open
from tokenizers import Tokenizer

from claimstream.identity import digest
from claimstream.models import hub

log = logging.getLogger(__name__)

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"

_SETTINGS = ["config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"]
_SETTINGS += ["generation_config.json", "preprocessor_config.json"]
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 256,
    "max_position_embeddings": 512,
    "max_relative_positions": -1,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    name: str | None = None
    """On the hub, if it came from there."""

    def mend(self) -> None:
        """Download the weights again if they are damaged. The hub's cache names them by hash."""
        weights = (self.folder / WEIGHTS).resolve()
        if self.name is None or not re.fullmatch("[0-9a-f]{64}", weights.name):
            return
        with weights.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == weights.name:
                return
        log.warning("The stored weights of %s are damaged, and are downloaded again", self.name)
        weights.unlink()
        _download(self.name, self.folder.name)

    def read(self, name: str) -> Any:
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}

    def tokenizer(self, most_tokens: int) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(most_tokens)
        return tokenizer

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(self.read("config.json"))

    @property
    def is_complete(self) -> bool:
        return all((self.folder / name).exists() for name in (WEIGHTS, TOKENIZER, "config.json"))

    @property
    def id(self) -> str:
        weights = (self.folder / WEIGHTS).resolve()
        return digest(str(weights), str(weights.stat().st_mtime_ns), json.dumps(self.config))[:16]

    @cached_property
    def fingerprint(self) -> str:
        """Tells a classifier from any other, wherever it is stored and whatever it is called."""
        with safe_open(self.folder / WEIGHTS, "np") as file:
            return hashlib.sha256(file.get_tensor("classifier.weight").tobytes()).hexdigest()

    @property
    def is_deberta(self) -> bool:
        config = self.config
        plain = not config.get("conv_kernel_size") and "c2p" in config.get("pos_att_type", "")
        return plain and _DEBERTA_V3.items() <= config.items() and "p2c" in config["pos_att_type"]

    @property
    def is_classifier(self) -> bool:
        names = self.config.get("architectures") or [""]
        return self._is_known() and names[0].endswith("ForSequenceClassification")

    @property
    def is_embedder(self) -> bool:
        """One that takes the mean of its tokens, and does nothing more."""
        steps = [module["type"].rpartition(".")[2] for module in self.read("modules.json")]
        modes = [k for k, on in self.read("1_Pooling/config.json").items() if "mode" in k and on]
        mean = steps[:2] == ["Transformer", "Pooling"] and modes == ["pooling_mode_mean_tokens"]
        return self._is_known() and mean and steps[2:] in ([], ["Normalize"])

    def _is_known(self) -> bool:
        if not self.is_complete or self.config.get("hidden_act") != "gelu":
            return False
        with safe_open(self.folder / WEIGHTS, "np") as file:
            # NumPy has no bfloat16.
            if any(file.get_slice(name).get_dtype() == "BF16" for name in list(file.keys())):
                return False
        absolute = self.config.get("position_embedding_type", "absolute") == "absolute"
        berts = ("bert", "roberta", "xlm-roberta")
        return self.is_deberta or (absolute and self.config.get("model_type") in berts)


def find(name: str) -> Checkpoint:
    """In a folder, else in the cache, so that a warm start needs no network, else on the hub."""
    if Path(name).is_dir():
        return Checkpoint(Path(name))
    from huggingface_hub import try_to_load_from_cache

    for revision in hub.revisions_of(name):
        cached = try_to_load_from_cache(name, WEIGHTS, revision=revision)
        if isinstance(cached, str) and Checkpoint(Path(cached).parent).is_complete:
            return Checkpoint(Path(cached).parent, name)
    return Checkpoint(hub.download(name, partial(_download, name)), name)


def _download(name: str, revision: str) -> Path:
    # The weights last, so that having them means having everything.
    return hub.fetch_files(name, revision, [TOKENIZER, *_SETTINGS, WEIGHTS])
