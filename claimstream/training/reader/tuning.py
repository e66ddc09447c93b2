"""Trains the reader's adapter, in a run that resumes where it was stopped."""

import asyncio
import math
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Encoding
from torch import Tensor
from torch.nn import functional

from claimstream.concurrency import map_limited
from claimstream.identity import digest
from claimstream.models.adapter import pooling
from claimstream.models.cpu.checkpoint import Checkpoint
from claimstream.models.network import Network
from claimstream.models.protocols import MAX_TOKENS_TOGETHER
from claimstream.models.pytorch import precision
from claimstream.text.sentences import Span
from claimstream.text.words import WORD
from claimstream.training.reader.example import Example

GROUP = 4
"""How many examples of a like length go through the network together, on one core."""
GROUPS_A_STEP = 4
WARM_UP_STEPS = 30
SAVED_EVERY = 25

Item = TypeVar("Item")
Result = TypeVar("Result")
Group = list[tuple[Example, Encoding]]
Progress = Callable[[str, Sequence[int]], Iterable[int]]

_LABELS = {"supports": "entailment", "neutral": "neutral", "refutes": "contradiction"}


class Tuner:
    """Each call of `tune` goes on from the adapter that the one before left."""

    def __init__(
        self, checkpoint: Checkpoint, threads: int, cache: Path, progress: Progress
    ) -> None:
        torch.manual_seed(0)
        self._threads, self._cache, self._progress = threads, cache, progress
        self._base = self._history = checkpoint.fingerprint
        self._network = Network(checkpoint, getattr(torch, precision()))
        self._columns = {name.lower(): int(n) for n, name in checkpoint.config["id2label"].items()}
        self._tokenizer = checkpoint.tokenizer(MAX_TOKENS_TOGETHER)

    async def tune(self, examples: Sequence[Example], rate: float) -> Path:
        """Go through the examples once, and return the adapter's file in the cache folder."""
        self._history = digest(self._history, repr((examples, rate)))[:16]
        finished = self._cache / f"reader-{self._history}.safetensors"
        if not finished.exists():
            await self._train(self._groups(examples), rate, finished.with_suffix(".resume"))
            halved = {name: part.detach().half() for name, part in self._network.adapter.items()}
            save_file(halved, finished.with_suffix(".part"), {"base": self._base})
            finished.with_suffix(".part").replace(finished)
            finished.with_suffix(".resume").unlink(missing_ok=True)
        self._network.load(load_file(finished))
        return finished

    async def suspicions(self, examples: Sequence[Example]) -> list[float]:
        """Return, for each example, the highest chance that a word of it is contradicted."""

        def suspicion(example: Example) -> float:
            tokens = self._tokenizer.encode(example.source, example.sentence)
            with torch.no_grad():
                logits = self._network([tokens.ids])[1][0, : len(tokens), :3]
            words = torch.from_numpy(pooling(tokens, 1, example.sentence))
            return float((words @ logits).softmax(1)[:, 2].max())

        found: list[float] = []
        for start in self._progress("Looking for false alarms", range(0, len(examples), 16)):
            found += await self._on_each_core(suspicion, examples[start : start + 16])
        return found

    async def _train(self, groups: list[Group], rate: float, saved: Path) -> None:
        adapter = self._network.adapter
        optimiser = torch.optim.AdamW(adapter.values(), betas=(0.9, 0.98), fused=True)
        done, steps = self._resume(saved, optimiser), math.ceil(len(groups) / GROUPS_A_STEP)
        for step in self._progress("Training the reader", range(done, steps)):
            batch = groups[step * GROUPS_A_STEP :][:GROUPS_A_STEP]
            batch.sort(key=lambda group: -len(group[0][1]))
            gradients = zip(*await self._on_each_core(self._gradients, batch), strict=True)
            for weights, parts in zip(adapter.values(), gradients, strict=True):
                weights.grad = torch.stack(parts).mean(0)
            torch.nn.utils.clip_grad_norm_(adapter.values(), 1.0)
            share = min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
            if (step + 1) % SAVED_EVERY == 0:
                torch.save((adapter, optimiser.state_dict(), step + 1), saved.with_suffix(".part"))
                saved.with_suffix(".part").replace(saved)

    def _resume(self, saved: Path, optimiser: torch.optim.Optimizer) -> int:
        """Restore a stopped round, if there is one, and return how many steps it had made."""
        if not saved.exists():
            return 0
        weights, state, done = torch.load(saved)
        self._network.load(weights)
        optimiser.load_state_dict(state)
        return int(done)

    async def _on_each_core(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """A core for each item is faster than every core on one, and shares a machine better."""

        def alone(item: Item) -> Result:
            torch.set_num_threads(1)
            return work(item)

        return await map_limited(lambda item: asyncio.to_thread(alone, item), items, self._threads)

    def _groups(self, examples: Sequence[Example]) -> list[Group]:
        encoded = [(one, self._tokenizer.encode(one.source, one.sentence)) for one in examples]
        shuffler = random.Random(0)
        shuffler.shuffle(encoded)
        encoded.sort(key=lambda pair: len(pair[1]))
        groups = [encoded[start : start + GROUP] for start in range(0, len(encoded), GROUP)]
        return shuffler.sample(groups, len(groups))

    def _gradients(self, group: Group) -> tuple[Tensor, ...]:
        stances, marks = self._network([tokens.ids for _, tokens in group])
        losses = [
            self._loss(example, tokens, stance, of_tokens[: len(tokens)])
            for (example, tokens), stance, of_tokens in zip(group, stances, marks, strict=True)
        ]
        trained = [*self._network.adapter.values()]
        return tuple(torch.autograd.grad(torch.stack(losses).mean(), trained))

    def _loss(self, example: Example, tokens: Encoding, stance: Tensor, logits: Tensor) -> Tensor:
        """Each label is a set of allowed answers, since many examples are only partly labelled."""
        stances = [example.stance] if example.stance else ["supports", "neutral"]
        loss = -stance.log_softmax(0)[[self._columns[_LABELS[s]] for s in stances]].logsumexp(0) / 2
        words = torch.from_numpy(pooling(tokens, 1, example.sentence))
        marks = (words @ logits[:, :3]).log_softmax(1)
        allowed = torch.tensor(example.allowed_marks())
        of_words = -marks.masked_fill(~allowed, -1e4).logsumexp(1)
        # A fault is a word or two among thirty, so it is averaged apart from the rest.
        is_fault = ~allowed[:, :2].any(1)
        loss += 1.5 * _mean(of_words[~is_fault]) + _mean(of_words[is_fault]) / 2
        # An alarm is raised on a sentence's most suspect word.
        suspicion = (marks[:, 2] - marks[:, :2].logsumexp(1)).max()
        loss += functional.softplus(-suspicion if example.stance == "refutes" else suspicion) / 2
        if example.rival:
            rivals = torch.from_numpy(pooling(tokens, 0, example.source)) @ logits[:, 3]
            spans = (Span(*word.span()) for word in WORD.finditer(example.source))
            is_rival = torch.tensor([example.rival.overlaps(span) for span in spans])
            loss += _mean(functional.softplus(-rivals[is_rival])) / 4
            loss += _mean(functional.softplus(rivals[~is_rival])) * 3
        return loss


def _mean(losses: Tensor) -> Tensor:
    return losses.sum() / max(len(losses), 1)
