"""Wikipedia, or any MediaWiki with the TextExtracts extension."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urljoin

from claimstream.identity import digest
from claimstream.ingestors.pages.markup import as_title, web_link
from claimstream.json_paths import dig, rows_at, text_at
from claimstream.memory.work.rate_limits import Rate
from claimstream.net.fetcher import Call, Reply
from claimstream.rules.evidence.queries import Query
from claimstream.schemas.research import Fault
from claimstream.search.provider import DAY, Ask, Hit, Provider, plain

PAGES = 5

NO_CONTACT = (
    "Wikimedia asks for a contact, and slows or refuses programs that give none: "
    "set CLAIMSTREAM_CONTACT to your email address or web page"
)

_HEADING = re.compile(r"^(={2,6}+) ?([^=\n].*?) ?={2,6} *$", re.MULTILINE)
_APPENDICES = {
    "see also", "references", "notes", "footnotes", "citations", "sources", "bibliography",
    "works cited", "notes and references", "external links", "further reading",
    "siehe auch", "literatur", "weblinks", "einzelnachweise", "anmerkungen", "quellen",
    "voir aussi", "notes et références", "références", "bibliographie", "liens externes", "annexes",
    "ver também", "referências", "notas", "bibliografia", "ligações externas",
}  # fmt: skip
# An extract has no superscripts, so 5.97×10²⁴ comes as 5.97×1024. In 4×100 m there is no power.
_POWER = re.compile(r"(?<![\d.,])(\d(?:[.,]\d{1,20})?\s?×\s?10)(−?[1-9]\d?)(?![\d,]\d|\d)")
_THROTTLED = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
_PAGE_TEXT = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "prop": "extracts|info|pageprops",
    "explaintext": "1",
    "inprop": "url",
    "ppprop": "disambiguation",
}


class Wikimedia(Provider):
    """All of Wikimedia's sites share their limits and their errors."""

    fresh_for = DAY

    @property
    def account(self) -> str:
        return "wikimedia"

    @property
    def rate(self) -> Rate:
        return Rate(200 if self.contact else 10, 60)

    @property
    def lacks_contact(self) -> bool:
        return self.contact is None

    @property
    def needs_contact(self) -> bool:
        return self.lacks_contact and self.url == self.home

    def explain(self, fault: Fault, status: int) -> str:
        if status == 403 and self.contact is None:
            return f"refused this program (status 403). {NO_CONTACT}"
        return super().explain(fault, status)

    def fault(self, reply: Reply, data: Any) -> Fault | None:
        code = text_at(data, "error", "code")
        if code in _THROTTLED:
            return "rate_limit"
        if code:
            return (
                "down" if code.startswith(("internal", "cirrussearch-backend")) else "bad_request"
            )
        return super().fault(reply, data)


class Wikipedia(Wikimedia):
    """One request gives the openings of five articles. The rest of each costs one more."""

    name = "wikipedia"
    kind = "encyclopedia"
    home = "https://{language}.wikipedia.org/w/api.php"
    credit = "Wikipedia, CC BY-SA 4.0"

    async def search(self, query: Query, ask: Ask) -> list[Hit]:
        url = self.url.replace("{language}", query.language)
        if query.page:
            return await _rest_of(query.page, url, ask)
        wanted = _PAGE_TEXT | {"exintro": "1", "exlimit": "max", "generator": "search"}
        # Without CirrusSearch, MediaWiki searches only titles unless it is told otherwise.
        wanted |= {"gsrsearch": plain(query.text), "gsrwhat": "text", "gsrlimit": str(PAGES)}
        pages: list[Mapping[str, Any]] = []
        more: dict[str, str] = {}
        for _ in range(PAGES):
            data = await ask(Call(url, wanted | more))
            pages += rows_at(data, "query", "pages")
            # Any other continuation is of further results, which are not wanted.
            if dig(data, "continue", "excontinue") is None:
                break
            more = {name: str(value) for name, value in data["continue"].items()}
        return [
            _hit(page, url, text, f"wikipedia:{digest(url)[:8]}:{page['pageid']}")
            for page in pages
            if isinstance(page.get("pageid"), int)
            and dig(page, "pageprops", "disambiguation") is None
            # Only a wiki with the Disambiguator extension marks such pages.
            and not text_at(page, "title").endswith("(disambiguation)")
            and (text := _sections(page)[0])
        ]


async def _rest_of(document_id: str, url: str, ask: Ask) -> list[Hit]:
    data = await ask(Call(url, _PAGE_TEXT | {"pageids": document_id.rpartition(":")[2]}))
    return [
        _hit(page, url, text, f"{document_id}:rest")
        for page in rows_at(data, "query", "pages")
        if (text := _sections(page)[1])
    ]


def _sections(page: Mapping[str, Any]) -> tuple[str, str]:
    """Return a page's opening and the rest of its text, without appendices."""
    opening, *rest = _HEADING.split(_POWER.sub(r"\1^\2", text_at(page, "extract")))
    kept, appendix_level = [], None
    for marks, heading, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if appendix_level is None or len(marks) <= appendix_level:
            appendix_level = len(marks) if heading.lower() in _APPENDICES else None
        if appendix_level is None and text.strip():
            kept.append(f"## {heading}\n\n{text.strip()}")
    return opening.strip(), "\n\n".join(kept)


def _hit(page: Mapping[str, Any], api: str, text: str, document_id: str) -> Hit:
    title = as_title(text_at(page, "title"))
    usual = urljoin(api, "/wiki/" + quote(title.replace(" ", "_")))
    return Hit(web_link(page.get("fullurl"), api) or usual, title, text=text, id=document_id)
