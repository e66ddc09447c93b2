"""Units as people write them, and Pint's names for them."""

import re
from functools import cache
from typing import Any

# Pint would also read "in", "a" and "as" as units, so it is given only these.
EVERYDAY = {
    r"square (?:kilomet(?:re|er)s?|km)|sq\.? ?km|km[2²]": "km**2",
    r"square miles?|sq\.? ?mi": "mile**2",
    r"square met(?:re|er)s?|m[2²]": "m**2",
    r"square f(?:ee|oo)t|sq\.? ?ft": "foot**2",
    r"km/h|kph|kilomet(?:re|er)s (?:per|an) hour": "km/hour",
    r"mph|miles (?:per|an) hour": "mph",
    r"°\s?C|(?:degrees? )?celsius|degrees? c": "degC",
    r"°\s?F|(?:degrees? )?fahrenheit|degrees? f": "degF",
    r"kilomet(?:re|er)s?|km": "km", r"centimet(?:re|er)s?|cm": "cm",
    r"millimet(?:re|er)s?|mm": "mm", r"met(?:re|er)s?|m": "m", r"miles?|mi": "mile",
    r"f(?:ee|oo)t|ft": "foot", r"inch(?:es)?": "inch", r"yards?": "yard",
    r"hectares?|ha\b": "hectare", r"acres?": "acre", r"kilo(?:gram)?s?|kg": "kg", r"grams?": "g",
    r"milligrams?|mg": "mg", r"(?:metric )?ton(?:ne)?s?": "tonne", r"lbs?|pounds?": "pound",
    r"ounces?|oz": "ounce", r"lit(?:re|er)s?": "litre", r"millilit(?:re|er)s?|ml": "ml",
    r"gallons?": "gallon", r"kilowatts?|kW": "kW", r"megawatts?|MW": "MW", r"gigawatts?|GW": "GW",
    r"seconds": "s", r"minutes?": "minute", r"hours?": "hour", r"days?": "day", r"weeks?": "week",
    r"months?": "month", r"years?": "year", r"decades?": "decade", r"centur(?:y|ies)": "century",
}  # fmt: skip
# Where case is spelled out, it tells the unit from another, or from a word.
_TECHNICAL = {
    r"(?-i:g)|gr|gm|grammes?": "g", r"(?-i:t)": "tonne", r"in\b\.?(?! ?\w)|[″”\"](?!\w)": "inch",
    r"nautical miles?|nmi|(?-i:NM)": "nautical_mile", r"nanomet(?:re|er)s?|(?-i:nm)": "nm",
    r"knots?|kts?|kn": "knot", r"m/s|met(?:re|er)s per second": "m/s", r"km/hr": "km/hour",
    r"cubic met(?:re|er)s?|m[3³]": "m**3", r"cubic kilomet(?:re|er)s?|km[3³]": "km**3",
    r"cubic f(?:ee|oo)t|cu\.? ?ft|ft[3³]": "foot**3", r"acre[- ]f(?:ee|oo)t": "acre_foot",
    r"cubic miles?|cu\.? ?mi": "mile**3", r"cubic centimet(?:re|er)s?|cc|cm[3³]": "cm**3",
    r"l": "litre", r"(?:US )?gal(?:lons?)?": "gallon", r"imperial gallons?": "imperial_gallon",
    r"fl\.? ?oz|fluid ounces?": "fluid_ounce", r"mi[2²]": "mile**2", r"ft[2²]": "foot**2",
    r"sq\.? ?m": "m**2", r"short tons?": "short_ton", r"long tons?": "long_ton",
    r"mAh|milliamp(?:ere)?[- ]hours?": "mAh", r"Ah|amp(?:ere)?[- ]hours?": "Ah",
    r"Wh|watt[- ]hours?": "Wh", r"kWh|kilowatt[- ]hours?": "kWh", r"MWh|megawatt[- ]hours?": "MWh",
    r"GWh|gigawatt[- ]hours?": "GWh", r"(?-i:W)|watts?": "W", r"(?-i:mW)": "mW",
    r"[bs]?hp|horsepower": "hp", r"(?-i:PS)": "metric_horsepower", r"(?-i:V)|volts?": "V",
    r"Hz|hertz": "Hz", r"MHz|megahertz": "MHz", r"GHz|gigahertz": "GHz", r"rpm": "rpm",
    r"(?-i:MB)|megabytes?": "MB", r"(?-i:GB)|gigabytes?": "GB", r"(?-i:TB)|terabytes?": "TB",
    r"(?-i:Nm)|N·m|newton[- ]met(?:re|er)s?": "N*m", r"lb[- ]ft|pound[- ]feet": "foot*lbf",
    r"second|secs?": "s", r"mins?": "minute", r"hrs?|(?-i:h)": "hour", r"kelvins?": "K",
    r"%|per ?cent": "percent", r"(?:US)?\$|USD|(?:US )?dollars?": "USD", r"€|EUR|euros?": "EUR",
    r"£|GBP|pounds sterling": "GBP", r"¥|JPY|yen": "JPY", r"₹|INR|rupees?": "INR",
}  # fmt: skip
CURRENCIES = ("USD", "EUR", "GBP", "JPY", "INR")


def unit_at(text: str, start: int = 0) -> tuple[str, int] | None:
    """Return Pint's name for the longest unit written at `start`, and where it ends, or None."""
    found = [
        (unit, hit.end()) for pattern, unit in _patterns() if (hit := pattern.match(text, start))
    ]
    return max(found, key=lambda pair: pair[1], default=None)


def unit_named(text: str) -> str | None:
    if text in (*EVERYDAY.values(), *_TECHNICAL.values()):
        return text
    found = unit_at(text)
    return found[0] if found and found[1] == len(text) else None


def convert(value: float, unit: str | None, to: str | None) -> float | None:
    """Convert a value, or return None if the units measure different things.

    Two currencies count as different, since exchange rates are not guessed.
    """
    if unit == to:
        return value
    if unit is None or to is None or dimension(unit) != dimension(to):
        return None
    return float(registry().Quantity(value, unit).to(to).magnitude)


@cache
def dimension(unit: str | None) -> str:
    # Root units are compared, since Pint gives bytes and percentages no dimensionality.
    return "count" if unit is None else str(registry().Quantity(1, unit).to_root_units().units)


@cache
def registry() -> Any:
    import pint

    units: Any = pint.UnitRegistry()
    units.define("decade = 10 * year")
    for currency in CURRENCIES:
        units.define(f"{currency} = [{currency}]")
    return units


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(rf"(?:{written})s?(?![\w²³])", re.IGNORECASE), unit)
        for written, unit in (_TECHNICAL | EVERYDAY).items()
    ]
