// What an editor follows, and the alerts that it has raised.

import { get, keepFresh, send } from "./api.js";
import { attempt, cards, choice, field, fill, form, h } from "./dom.js";
import { badge, verdictCard } from "./verdicts.js";

export async function watchlistsPage(_, signal) {
  const [lists, alerts, output] = [h("div"), h("div"), h("output")];
  const query = h("input", { required: true, maxLength: 1000 });
  const kind = choice(["words", "topic"], "words");

  const entry = (one) => {
    const onclick = () => attempt(output, () => send("DELETE", `watchlists/${one.id}`).then(load));
    const remove = h("button", { onclick, ariaLabel: `Remove ${one.query}` }, "Remove");
    return h("li.card.entry", badge("plain", one.kind), h("span.claim", one.query), remove);
  };
  const load = async () => {
    const [watched, raised] = await Promise.all([get("watchlists"), get("alerts")]);
    fill(lists, cards(watched.map(entry), "Nothing is being watched."));
    fill(alerts, cards(raised.map((one) => verdictCard(one.verdict, `watching “${one.watchlist}”`)), "No alerts yet."));
  };
  const add = async () => {
    await send("POST", "watchlists", { query: query.value, kind: kind.value });
    query.value = "";
    await load();
  };
  await keepFresh(signal, load);
  return [
    h("h1", "Watchlists"),
    form([field("Watch for", query), field("As", kind, "fit")], "Watch", add),
    h("p.faint", 'A claim must have all the words. You can write: "exact phrase", bridge or ferry, -unwanted. A topic matches by meaning.'),
    output,
    lists,
    h("h2", "Alerts"),
    alerts,
  ];
}
