"""Names a table's columns, and works out what its labels mean: places, codes and units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from claimstream.ingestors.rows.workbooks import Row
from claimstream.ingestors.statistics.cells import SCALE_WORDS
from claimstream.rules.statistics import places
from claimstream.rules.statistics.series import CURRENCIES, Place, Unit
from claimstream.text.names import is_country
from claimstream.text.numbers.quantities import quantities

HEADER_ROWS = 40
"""The number of rows at the top of a sheet that are searched for the header."""
MOST_STACKED_ROWS = 3
"""The most rows that one header may take up."""

NO_NAME = re.compile(r"(?:obs[ _])?values?|data|figure|number|total", re.IGNORECASE)
"""The name of a column of values that says nothing of what they measure."""
UNIT_COLUMN = re.compile(
    r"(?:\w+[ _])?(?:(?:pre)?units?|uom|scal(?:e|ing)|multiplier|magnitude|(?:maß|mass)?einheit)"
    r"(?:[ _](?:of )?(?:mult|measure|label|name|factor)\w*)?",
    re.IGNORECASE,
)

NOWHERE = Place("", "", "group")

PLACE_COLUMN = re.compile(
    r"\b(?:geo\w*|country|countries|entity|region|state|province|county|city|town|district|area"
    r"|place|location|municipality|borough|territory|ref_area|nation|local authority)\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:grand )?totals?|all\b.*|national|nationwide", re.IGNORECASE)
_MARKS = re.compile(r"^[.\s]+|\s*(?:\[[^\]]*\]|\(\d\)|\*+|\d/)$")
# SDMX's codes, which Eurostat, the OECD and the ILO share.
_CODES = {
    "T": "", "_T": "", "TOTAL": "", "TOT": "", "_Z": "", "NR": "", "PER": "", "SA": "", "SCA": "",
    "NSA": "", "PC": "%", "PT": "%", "THS": "thousands", "MIO": "millions", "MEUR": "€ millions",
    "EUR": "€", "USD": "$", "HAB": "per head", "CP": "current prices", "CLV": "real", "YR": "years",
    "ACT": "of the labour force", "POP": "of the population", "GDP": "of GDP", "PCH": "% change",
    "RCH": "% change", "PPS": "purchasing power",
}  # fmt: skip
_CODES_BY_COLUMN = {
    "sex": {"F": "female", "M": "male"},
    "freq": dict.fromkeys("AQM", ""),
}
_MULTIPLIERS = {"0": "", "3": "thousands", "6": "millions", "9": "billions", "100": "(hundreds)"}
_PERCENT = re.compile(r"%|\bper ?cent(?:age)?\b|\bpct\b", re.IGNORECASE)
_RATE = re.compile(r"\b(?:rates?|share)\b", re.IGNORECASE)
_PER = re.compile(r"\bper (?:[\d, ]+\d|(?:\d+ )?(?:thousand|million|hundred))", re.IGNORECASE)
_SCALE = re.compile(
    r"\b(thousand|million|billion|trillion|lakh|crore)s?\b|\b(hundred)s\b"
    r"|(?:(?<=\bin )|(?<=\())(mill?)\.|\b(mill?)\.(?= ?(?:[$£€]|USD|GBP|EUR))"
    r"|\b(mn|mln|mio|bn|bln|mrd|tsd|ths|thous|tausend|milliers)\b|\((k)\)|\b(k)(?:EUR|USD|GBP)\b"
    r"|(?:[$£€]|\b(?:USD|GBP|EUR)) ?(k|m|b|tn)\b",
    re.IGNORECASE,
)
# Zeros are a scale only where a unit is written: not in "over 1,000 tonnes" or "(1,000+ staff)".
_ZEROS = re.compile(
    r"(?:(?<=[(\[;])|(?<=\([$£€])|(?<=\((?:EUR|USD|GBP))|(?<=\D,)|(?<=\bin)|(?<=\bx)|(?<=×)|(?<=unit:))"
    r" ?(?:x ?)?1(?P<zeros>(?:[ ,.]?000){1,3})s?\b(?!\+|[,.]\d| ?[–-] ?\d| (?:or|and|to)\b)"
    r"|(?<![\d,.])(?<!\d )['’]?\b(?P<bare>000)s?\b",
    re.IGNORECASE,
)
# GENESIS joins a code, a name and a unit: ERW001__Staff__1000.
_UNIT_AT_THE_END = re.compile(
    r"(?:[A-Z\d]+__)?(?P<name>.{0,200}?)"
    r"(?: ?\[(?P<square>[^\]]+)\]|(?:__|(?<=\D) [/|–-] (?=1 ?,?000$))(?P<bare>(?:(?!__).)+))"
)
_SCALE_FIRST = re.compile(r"(?:[$£€]|EUR|USD|GBP)? ?1?[ ,.']?000|mill?\.", re.IGNORECASE)
_MONEY = {
    "$": r"\$|\bk?USD\b|\bdollars?\b",
    "£": r"£|\bk?GBP\b|\bpounds\b",
    "€": r"€|\bk?EUR\b|\beuros\b",
}


class Described(NamedTuple):
    names: list[str]
    other_rows: list[Row]
    """Those that say nothing of some of the columns, such as a title."""


def column_names(rows: list[Row], top: int, width: int) -> list[str]:
    """Name each column from the header's last row, or from the row above where that is empty.

    If names repeat, each is prefixed with the group that stands above it.
    """
    stacked = [row + [""] * width for row in rows[max(top + 1 - MOST_STACKED_ROWS, 0) : top + 1]]
    wide = [row for row in stacked[:-1] if sum(bool(cell.strip()) for cell in row) > 1]
    own = [cell.strip() for cell in stacked[-1][:width]]
    if wide and len(set(filter(None, own))) < len(list(filter(None, own))):
        return [
            f"{group} {name}".strip()
            for group, name in zip(with_merged_cells_filled(wide[-1], width), own, strict=True)
        ]
    return [name or "".join(row[n].strip() for row in wide[-1:]) for n, name in enumerate(own)]


def described(rows: list[Row], width: int) -> Described | None:
    """Name the columns of a header that has a row for each fact about them, such as "Unit".

    The first full row has the names. Each is followed, in brackets, by its unit, and by the first
    fact that tells columns of one name apart. Returns None for any other kind of header.
    """
    block = [[cell.strip() for cell in row + [""] * width][:width] for row in rows]
    units = [row for row in block if UNIT_COLUMN.fullmatch(row[0]) and any(row[1:])]
    full = [row for row in block if all(row[1:]) and row not in units]
    if not units or not full or block.index(full[0]) > block.index(units[0]):
        return None
    own = full[0]
    telling = [row for row in full if len(set(zip(own, row, strict=True))) > len(set(own))][:1]
    names = [
        with_details(own[n], *(row[n] for row in telling), " ".join(row[n] for row in units))
        for n in range(1, width)
    ]
    return Described(["", *names], [row for row in block if row not in full + units])


def with_details(name: str, *details: str) -> str:
    said = "; ".join(filter(None, map(str.strip, details)))
    return f"{name.rstrip('; ')} ({said})".strip() if said else name


def with_merged_cells_filled(row: Row, width: int) -> list[str]:
    """Repeat each cell across the empty ones after it: a merged cell fills only its first."""
    filled = [""]
    for cell in (row + [""] * width)[:width]:
        filled.append(cell.strip() or filled[-1])
    return filled[1:]


def spelled_out(label: str, column: str) -> str:
    """Return a label without its footnote marks, and with SDMX codes turned into words."""
    label = _MARKS.sub("", _with_unit_in_brackets(" ".join(label.split())))
    if label in (column_codes := _CODES_BY_COLUMN.get(column.lower().replace(" ", "_"), {})):
        return column_codes[label]
    if UNIT_COLUMN.fullmatch(column) and _SCALE_FIRST.match(label):
        return _with_zeros_in_words(f"({re.sub(r' t$', ' tonnes', label)})")
    if UNIT_COLUMN.fullmatch(column) and label in _MULTIPLIERS:
        return _MULTIPLIERS[label]
    label = _with_zeros_in_words(label).strip()
    if re.fullmatch(r"[A-Z\d_]+", label):
        parts = [label] if label in _CODES else re.sub(r"(?<=CLV)\d+", "", label).split("_")
        if any(part in _CODES for part in parts):
            return " ".join(filter(None, (_CODES.get(part, part) for part in parts)))
    return label.replace("_", " ")


def _with_unit_in_brackets(label: str) -> str:
    """Write "Staff [1000]" and "Staff / 1000" as "Staff (1000)". "Staff [2]" has a footnote."""
    match = _UNIT_AT_THE_END.fullmatch(label)
    unit = (match["square"] or match["bare"]) if match else ""
    return f"{match['name']} ({unit})" if match and is_a_unit(unit) else label


def _with_zeros_in_words(text: str) -> str:
    def word(match: re.Match[str]) -> str:
        size = (match["zeros"] or match["bare"]).count("000")
        gap = "" if match.string[: match.start()].endswith(("(", "[", " ")) else " "
        return gap + ("thousand", "million", "billion")[size - 1]

    return _ZEROS.sub(word, text)


def share_of_countries(labels: Sequence[str]) -> float:
    known = (places.country_of(name.strip()) or is_country(places.key_of(name)) for name in labels)
    return sum(map(bool, known)) / max(len(labels), 1)


def places_of(labels: Sequence[str], codes: Mapping[str, str], title: str) -> dict[str, Place]:
    """Map each label of the column of places to its place.

    `codes` holds each label's code from another column, which identifies a country however its name
    is spelled.
    """
    names = {label: _MARKS.sub("", " ".join(label.split())) for label in labels}
    whole = title_place(title)
    if share_of_countries([codes.get(label) or name for label, name in names.items()]) > 0.6:
        return {label: _country(name, codes.get(label, "")) for label, name in names.items()}
    keys = {label: places.key_of(name) for label, name in names.items()}
    indents = _indents(keys)
    provinces = places.provinces(whole.key) if whole.kind == "country" else set()
    are_provinces = len(provinces & {*keys.values()}) > 0.6 * len(keys)
    named = [key for label, key in keys.items() if not _TOTAL.fullmatch(names[label])]
    # Some offices indent the total, and not its parts.
    deepest = max((indents[key] for key in named if key != whole.key), default=0)
    found = {}
    for label, name in names.items():
        is_part = keys[label] in provinces if are_provinces else indents[keys[label]] == deepest
        is_part = is_part and keys[label] != whole.key
        part = Place(keys[label], name, "part" if is_part else "group")
        found[label] = Place(whole.key, whole.name, "group") if _TOTAL.fullmatch(name) else part
    return found


def _indents(keys: Mapping[str, str]) -> dict[str, int]:
    """Return each place's indent, by its key. `keys` maps each label to its place's key.

    A slip of the space bar is no indent: neither one that some of a place's rows lack, nor a single
    space before a few places.
    """
    margins: dict[str, str] = {}
    for label, key in keys.items():
        margin = label.removesuffix(label.lstrip(". \xa0\t"))
        margins[key] = min(margin, margins.get(key, margin), key=len)
    # Leading dots mark the parts, however the cells are aligned.
    if any("." in margin for margin in margins.values()):
        return {key: margin.count(".") for key, margin in margins.items()}
    spaced = sum(margin in (" ", "\xa0") for margin in margins.values())
    is_stray = spaced <= len(margins) / 2 and all(len(margin) < 2 for margin in margins.values())
    return {key: 0 if is_stray else len(margin) for key, margin in margins.items()}


def _country(name: str, code: str) -> Place:
    key = places.country_of(name) or places.country_of(code) or places.key_of(name)
    if is_country(key):
        return Place(key, places.country_name(key) if name.isupper() else name, "country")
    return Place(key, key.title() if key in (places.EU, "euro area") else name, "group")


def title_place(title: str) -> Place:
    named = [mention.key for mention in places.mentioned(title.replace("World Bank", ""))]
    countries = [key for key in named if is_country(key)]
    if countries:
        return Place(countries[0], places.country_name(countries[0]), "country")
    return Place(named[0], named[0].title(), "group") if named else NOWHERE


def is_a_unit(text: str) -> bool:
    return unit_of(f"({text.strip()})") != Unit()


def unit_of(*descriptions: str) -> Unit:
    """Return the unit from the first description that gives one. Pass the most specific first."""
    descriptions = tuple(map(_with_zeros_in_words, descriptions))
    for text in descriptions:
        plain = _PER.sub("", text)
        scale = _SCALE.search(plain)
        if not scale and _PERCENT.search(plain):
            return Unit("percent")
        if scale or _kind(plain) != Unit():
            # A currency or a scale that this description lacks may be in a later one.
            everything = _PER.sub("", " ; ".join(descriptions[descriptions.index(text) :]))
            scale = scale or _SCALE.search(everything)
            word = next(filter(None, scale.groups())).lower() if scale else ""
            unit = _kind(plain) if _kind(plain) != Unit() else _kind(everything)
            return replace(unit, scale=(SCALE_WORDS | {"b": 1e9, "mill": 1e6}).get(word, 1))
        if (
            text is descriptions[0]
            and _RATE.search(text)
            and _PERCENT.search(" ".join(descriptions))
        ):
            return Unit("percent")
    description = " ".join(descriptions)
    is_percentage = re.search(
        r"\b(?:(?:un)?employment|inflation|interest|growth) rate|\bshare of", description, re.I
    )
    return Unit("percent") if is_percentage and not _PER.search(description) else Unit()


def _kind(text: str) -> Unit:
    for sign in CURRENCIES:
        if re.search(_MONEY.get(sign, sign), text):
            return Unit(sign)
    # Look for a physical unit only where units are written, as in brackets or after "in".
    # Elsewhere, "years" or "miles" may be a part of the subject.
    for words in re.findall(
        r"(?:^|[(;,]|\bin )\s*(?:(?:[mb]illion|thousand)s? (?:of )?)?([\w²° ]{1,25})(?=[);,]|$)",
        text,
    ):
        for at_zero, at_one in zip(
            quantities(f"0 {words}"), quantities(f"1 {words}"), strict=False
        ):
            if at_one.is_physical and at_one.value and words.lower() not in ("year", "month", "m"):
                offset = at_zero.value or 0
                return Unit(at_one.kind, words[: at_one.end - 2], 1, at_one.value - offset, offset)
    return Unit()
