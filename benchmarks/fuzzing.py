"""Looks for input on which our parsers crash, or take time that grows faster than the input.

Each input is a few scraps repeated. It is timed at one size and at four times that.
"""

import importlib
import inspect
import pkgutil
import random
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial

import claimstream
from benchmarks.harness import report
from claimstream.errors import BadInput
from claimstream.ingestors.parsing import parse_text
from claimstream.text import dates, turns
from claimstream.text.numbers import measures, quantities
from claimstream.text.sentences import headed_passages, sentences

CHARACTERS = 3_000
NOTICEABLE_SECONDS = 0.03
GROWTH = 9
"""Of the time, for four times the input. It is 4 if all is well, and 16 for a square."""
LONGEST_SECONDS = 2

MARKS = [*" \n\t.,:;-–/\"'“”()[]{}<>=&#*_~|%$\\?!@^+", "\n\n", ". ", "a", "A", "1", "é", "Ab "]
WORDS = ["May ", "1974 ", "3.5", "said ", "not ", "million ", "km ", "last ", "Mr. ", "http://a.b/"]
MARKUP = [
    "<!-- ", "&lt;!-- x ", "<p>", "<font>", "<div>", "<a href=", '<a href="#1">1</a>', "<sup>",
    "<table><tr><td>", "<td>a</td>", "<li>", "<h2>", "<style>", "a{", "<![CDATA[", "<?x ", "&#",
    "<outline ", "<at:deleted-entry ", "<!ENTITY ", "<b>a</b>", "<br>", "<time>", "<span>a</span>",
]  # fmt: skip
_ITEM = "<rss><channel><item><title>A</title>{}</item></channel></rss>"
FILES = {
    "a.rss": (
        "{}" + _ITEM.format(""),
        _ITEM,
        _ITEM.format("<description><![CDATA[{}]]></description>"),
    ),
    "a.html": ("<html><body><article><p>{}", "<html><head><style>{}</style></head><body><p>A"),
    "a.opml": ("<opml>{}",),
    "a.csv": ("id,text\n1,{}", "{}"),
    "a.jsonl": ('{"text": "{}"}', '{"claim": "A", "date": "{}"}'),
    "a.md": ("{}",),
}

Reader = Callable[[str], object]


def readers() -> Iterator[tuple[str, Reader, list[str]]]:
    """Each with the scraps that its inputs are made of."""
    for name, forms in FILES.items():
        for form in forms:
            yield f"{name} {form[:70]!r}", partial(_read_file, name, form), MARKS + MARKUP
    on_a_day = partial(dates.relative_dates, today=date(2024, 2, 29))
    for reader in (
        sentences,
        headed_passages,
        dates.stated_date,
        dates.periods,
        quantities.quantities,
        measures.measures,
        _turns,
        on_a_day,
    ):
        yield getattr(reader, "__name__", "relative_dates"), reader, MARKS + WORDS
    for name, pattern, is_searched in _patterns():
        its_own = re.findall(r"(?<!\\)[A-Za-z<!\-]{2,}", pattern.pattern)[:12]
        yield (
            name,
            pattern.findall if is_searched else pattern.fullmatch,
            MARKS + its_own + [f"{word} " for word in its_own],
        )


def _read_file(name: str, form: str, text: str) -> None:
    with suppress(BadInput):
        parse_text(name, form.replace("{}", text), None, None)


def _turns(text: str) -> None:
    turns.turns(text, sentences(text))


def _patterns() -> Iterator[tuple[str, re.Pattern[str], bool]]:
    """Each with whether its module looks for it anywhere in a text, and not only at the start."""
    seen = set()
    for found in pkgutil.walk_packages(claimstream.__path__, "claimstream."):
        if found.name.split(".")[1] in ("text", "rules", "ingestors", "search", "identity"):
            module = importlib.import_module(found.name)
            for name, value in vars(module).items():
                is_pattern = isinstance(value, re.Pattern) and isinstance(value.pattern, str)
                if is_pattern and value not in seen:
                    seen.add(value)
                    uses = re.findall(rf"\b{name}\.(\w+)\(", inspect.getsource(module))
                    yield (
                        f"{found.name.removeprefix('claimstream.')}.{name}",
                        value,
                        bool(set(uses) - {"match", "fullmatch"} or not uses),
                    )


def _seconds(reader: Reader, text: str) -> float:
    began = time.process_time()
    signal.alarm(LONGEST_SECONDS)
    with suppress(KeyboardInterrupt):
        reader(text)
    signal.alarm(0)
    return time.process_time() - began


def fault_of(reader: Reader, opening: str, unit: str, ending: str) -> str | None:
    small, large = (opening + unit * (CHARACTERS * n // len(unit)) + ending for n in (1, 4))
    try:
        if (slow := _seconds(reader, large)) < NOTICEABLE_SECONDS:
            return None
        growth = min(slow, _seconds(reader, large)) / _seconds(reader, small)
    except Exception as error:
        return repr(error)[:100]
    return (
        f"{slow:.2f} s, {growth:.0f}x" if growth > GROWTH or slow > 0.9 * LONGEST_SECONDS else None
    )


def main(tries: int, only: str) -> None:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for name, reader, scraps in readers():
        chance, faults = random.Random(name), 0
        pairs = ("".join(chance.choices(scraps, k=chance.randint(2, 3))) for _ in range(tries))
        for unit in [*scraps, *pairs] if re.search(only, name) else []:
            opening, ending = chance.choices(["", *scraps], k=2)
            if fault := fault_of(reader, opening, unit, ending):
                report(reader=name, input=[opening, unit, ending], fault=fault)
                if (faults := faults + 1) == 3:
                    break


if __name__ == "__main__":
    given = [*sys.argv[1:], *["100", ""][len(sys.argv) - 1 :]]
    main(int(given[0]), given[1])
