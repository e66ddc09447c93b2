// Search over everything in memory.

import { get } from "./api.js";
import { cards, day, dotted, field, form, h, outsideLink } from "./dom.js";
import { verdictCard } from "./verdicts.js";

export async function searchPage(query) {
  const box = h("input", { type: "search", required: true, maxLength: 1000, value: query });
  const go = () => void (location.hash = `#/search/${encodeURIComponent(box.value)}`);
  const found = query && (await get(`search?${new URLSearchParams({ q: query })}`));
  return [
    h("h1", "Search"),
    form(field("Words, or a question", box), "Search", go),
    found && [
      h("h2", "Claims"),
      cards(found.claims.map((one) => verdictCard(one)), "No claim is close to that."),
      h("h2", "Closest passages"),
      cards(found.passages.map(passage), "Memory is empty."),
    ],
  ];
}

function passage({ title, url, text, source, published_at }) {
  return h("li.card", outsideLink(url, title || url || "Untitled"), h("p", { dir: "auto" }, text), dotted(source, day(published_at)));
}
