"""The headline of an article that has not been read."""

from datetime import datetime
from typing import NamedTuple

GDELT_CREDIT = "Found through the GDELT Project, gdeltproject.org"


class Headline(NamedTuple):
    url: str
    title: str
    published_at: datetime | None = None
    is_from_gdelt: bool = False
