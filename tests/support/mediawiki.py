"""A loopback server that speaks MediaWiki's API, with ordinary keyword search.

As on Wikipedia, a page must have every word of the query, and a match in its title counts most.
As in a plain MediaWiki, only titles are searched unless the text is asked for.
"""

import json
import math
from collections import Counter

from claimstream.text.words import FUNCTION_WORDS, WORD, stem

PATH = "/w/api.php"
EXTRACTS_AT_ONCE = 20


def _terms(text):
    return [stem(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS]


class Wiki:
    def __init__(self, site, pages, extracts_at_once=EXTRACTS_AT_ONCE):
        """`pages` maps titles to plain text, with headings written as == Heading ==."""
        self.url = site.url(PATH)
        self.queries = []
        self._pages = dict(enumerate(pages.items(), start=1))
        self._counts = {
            number: Counter(_terms(title) * 3 + _terms(text))
            for number, (title, text) in self._pages.items()
        }
        self._holders = Counter(term for counts in self._counts.values() for term in counts)
        self._extracts_at_once = extracts_at_once
        site.routes[PATH] = self._reply

    def _reply(self, request):
        self.queries.append(request.query)
        body = json.dumps(self._answer(request.query)).encode()
        return 200, {"Content-Type": "application/json"}, body

    def _answer(self, query):
        if query["action"] == "wbsearchentities":
            return {"search": [], "success": 1}
        if "pageids" in query:
            number = int(query["pageids"])
            return {"query": {"pages": [self._page(number) | {"extract": self._pages[number][1]}]}}
        if len(query["gsrsearch"]) > 300:
            return {"error": {"code": "cirrussearch-query-too-long", "info": "Too long."}}
        found, limit = self._search(query["gsrsearch"]), int(query["gsrlimit"])
        if query.get("gsrwhat") != "text":
            wanted = set(_terms(query["gsrsearch"]))
            found = [number for number in found if wanted <= set(_terms(self._pages[number][0]))]
        pages = [self._page(number) | {"index": n} for n, number in enumerate(found[:limit], 1)]
        pages.sort(key=lambda page: page["pageid"])
        start = int(query.get("excontinue", 0))
        end = start + self._extracts_at_once
        for page in pages[start:end]:
            page["extract"] = self._pages[page["pageid"]][1].partition("\n==")[0].strip()
        answer = {"query": {"pages": pages}} if pages else {}
        answer["limits"] = {"extracts": self._extracts_at_once}
        if end >= len(pages):
            answer["batchcomplete"] = True
        if end < len(pages):
            answer["continue"] = {"excontinue": end, "continue": "||info|pageprops"}
        elif len(found) > limit:
            answer["continue"] = {"gsroffset": limit, "continue": "gsroffset||"}
        return answer

    def _page(self, number):
        title = self._pages[number][0]
        address = f"https://en.wikipedia.org/wiki/{title.replace(' ', '_')}"
        return {"pageid": number, "ns": 0, "title": title, "fullurl": address}

    def _search(self, text):
        """By BM25."""
        terms = set(_terms(text))
        usual = sum(counts.total() for counts in self._counts.values()) / max(len(self._pages), 1)

        def score(number):
            counts = self._counts[number]
            damping = 1.2 * (0.25 + 0.75 * counts.total() / usual)
            return sum(
                math.log(1 + len(self._pages) / self._holders[term])
                * counts[term]
                / (counts[term] + damping)
                for term in terms
            )

        found = [n for n, counts in self._counts.items() if terms and terms <= counts.keys()]
        return sorted(found, key=score, reverse=True)
