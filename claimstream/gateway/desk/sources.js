// How far each source counts as evidence.

import { get, send } from "./api.js";
import { attempt, cards, choice, count, field, fill, h } from "./dom.js";

const TIERS = ["fact-checker", "primary", "news", "unknown"];
const SHOWN = 100;

export async function sourcesPage() {
  const sources = await get("sources");
  const list = h("div");
  const filter = h("input", { type: "search" });
  filter.oninput = () => {
    const found = sources.filter((one) => one.source.includes(filter.value.trim().toLowerCase()));
    fill(
      list,
      cards(found.slice(0, SHOWN).map(entry), "No sources."),
      found.length > SHOWN && h("p.faint", `These are the largest ${SHOWN} of ${found.length}.`),
    );
  };
  filter.oninput();
  return [
    h("h1", "Sources"),
    h("p.faint", "A primary source or a fact-checker prevails over one of unknown tier. A source that is watch only has its claims checked, and is never cited."),
    field("Find a source", filter),
    list,
  ];
}

function entry(source) {
  const output = h("output");
  const onchange = () =>
    attempt(output, async () => {
      const wanted = { tier: tier.value, watch_only: watchOnly.checked };
      Object.assign(source, await send("PUT", `sources/${encodeURIComponent(source.source)}`, wanted));
      return "Saved.";
    });
  const tier = choice(TIERS, source.tier, { onchange, ariaLabel: `Tier of ${source.source}` });
  const watchOnly = h("input", { type: "checkbox", checked: source.watch_only, onchange, ariaLabel: `Watch only ${source.source}` });
  return h(
    "li.card.source",
    h("div", h("span.claim", source.source), h("p.faint", count(source.documents, "document"))),
    output,
    tier,
    h("label", watchOnly, "Watch only"),
  );
}
