"""What an attribute such as "weight in grams" asks for, and the words that show it in a text."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from claimstream.errors import BadInput
from claimstream.schemas.lookups import YEAR
from claimstream.text.numbers.units import CURRENCIES, dimension, unit_named
from claimstream.text.words import FUNCTION_WORDS, WORD, stem


class Property(NamedTuple):
    units: tuple[str | None, ...]
    names: str
    """What an attribute or a line of specifications calls it."""
    before: str = ""
    """Other words that lead up to its value."""
    after: str = ""
    """Words that follow its value."""


PROPERTIES = (
    Property(("g",), "weight mass", "weigh heavy scale"),
    Property(("m",), "height elevation altitude", "tall stands rises summit drops", "tall high"),
    Property(("m",), "length", "long runs flows stretches extends", "long"),
    Property(("m",), "width beam breadth", "wide", "wide across"),
    Property(("m",), "depth", "deep deepest plunges", "deep"),
    Property(("m",), "thickness", "thick", "thick thin"),
    Property(("m",), "diameter", "", "across"),
    Property(("m",), "range", "fly flies travels goes drive", "charge"),
    Property(("m",), "wingspan span"),
    Property(("m",), "screen display diagonal", "", "panel"),
    Property(("m",), "draught draft prominence ascent shoreline coastline ceiling wheelbase"),
    Property(("m**2",), "area surface size", "covers occupies spreads"),
    Property(("m**3",), "volume capacity storage displacement", "holds stores space"),
    Property(("m/s",), "speed velocity", "reaches tops fast"),
    Property(("W",), "power output capacity consumption", "makes produces generates draws"),
    Property(("mAh", "Wh"), "battery capacity energy", "stores", "cell pack"),
    Property(("degC",), "temperature heat", "reaches"),
    Property(("degC",), "melting freezing"),
    Property(("degC",), "boiling"),
    Property(("GB",), "memory ram"),
    Property(("GB",), "storage capacity"),
    Property(("s",), "life duration runtime endurance time", "lasts runs"),
    Property(CURRENCIES, "price msrp rrp cost", "sells sale retails yours"),
    Property(CURRENCIES, "revenue sales turnover"),
    Property(CURRENCIES, "profit income earnings"),
    Property((None,), "population inhabitants residents", "home", "people souls citizens"),
    Property((None,), "employees staff workforce headcount", "employs payroll", "people workers"),
    Property(
        (None,),
        "seating seats capacity",
        "holds accommodates room carry",
        "spectators fans passengers people seater",
    ),
    Property((None,), "floors storeys stories"),
    Property((None,), "attendance crowd visitors households"),
    Property((YEAR,), "founded founding established inception"),
    Property((YEAR,), "opened opening", "inaugurated"),
    Property((YEAR,), "built completed completion", "finished"),
    Property((YEAR,), "released release launched introduced"),
)  # fmt: skip


def stems(words: str) -> frozenset[str]:
    return frozenset(
        stem(word) for word in WORD.findall(words) if word.lower() not in FUNCTION_WORDS
    )


# These words mark the value of a part, an extra or a special case, which counts only if asked for.
_SPECIAL = stems(
    """shipping package packaging packed boxed average mean minimum min idle cruise cruising limit
    basin catchment watershed metropolitan metro urban density payload towing cargo load charging
    charger record previous predecessor former prototype planned original accessory observation"""
)
_AVERAGE = stems("average mean")
_UNIT_LAST = re.compile(r"(.{1,200}?)(?:,? in |\s*+[(\[]|, )([^()\[\]]++)[)\]]?", re.IGNORECASE)


@dataclass(frozen=True)
class Attribute:
    name: str
    unit: str | None
    """The unit that was asked for, if any."""
    dimensions: frozenset[str]
    """Empty if it is not known what kind of thing it measures."""
    before: frozenset[str]
    after: frozenset[str]

    def rivals(self, measured: str) -> tuple[frozenset[str], frozenset[str]]:
        """Return the stems that, before a value and after it, show it to be of another property."""
        alike = [prop for prop in PROPERTIES if measured in _dimensions(prop)]
        names = _SPECIAL.union(*(stems(prop.names) for prop in alike))
        before = names.union(*(stems(prop.before) for prop in alike))
        after = names.union(*(stems(prop.after) for prop in alike))
        return before - self.before, after - self.after

    @property
    def special(self) -> frozenset[str]:
        return _SPECIAL - self.before - self.required

    @property
    def required(self) -> frozenset[str]:
        """The qualifiers that a text must mention, such as "average" for "average depth"."""
        asked = _SPECIAL & stems(self.name)
        return asked | _AVERAGE if asked & _AVERAGE else asked


def parse(text: str) -> Attribute:
    """Read an attribute such as "weight in grams". Raises BadInput for an unknown unit."""
    name, unit = " ".join(text.split()), None
    if parts := _UNIT_LAST.fullmatch(name):
        unit = unit_named(parts[2].strip())
        if unit is None:
            raise BadInput(f"“{parts[2].strip()}” is not a unit that can be converted")
        name = parts[1]
    asked = stems(name) - stems("number total maximum max top year date point")
    named = [prop for prop in PROPERTIES if asked & stems(prop.names)]
    if unit == "pound" and any("GBP" in prop.units for prop in named):
        unit = "GBP"
    fitting = [prop for prop in named if unit is None or dimension(unit) in _dimensions(prop)]
    most = max((len(asked & stems(prop.names)) for prop in fitting), default=0)
    chosen = [prop for prop in fitting if len(asked & stems(prop.names)) == most]
    own = asked.union(*(stems(prop.names) for prop in chosen))
    dimensions = frozenset[str]().union(*map(_dimensions, chosen))
    return Attribute(
        name,
        unit,
        frozenset([dimension(unit)]) if unit else dimensions,
        own.union(*(stems(prop.before) for prop in chosen)),
        own.union(*(stems(prop.after) for prop in chosen)),
    )


def _dimensions(prop: Property) -> set[str]:
    return {YEAR if unit == YEAR else dimension(unit) for unit in prop.units}
