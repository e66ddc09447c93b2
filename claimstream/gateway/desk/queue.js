// The claims that most deserve an editor's time.

import { get, keepFresh } from "./api.js";
import { cards, count, dotted, fill, h, moment, tabs } from "./dom.js";
import { badge, claimLink, marks } from "./verdicts.js";

const VIEWS = { open: "To review", flagged: "Needs another look", waiting: "Waiting", reviewed: "Reviewed" };
const PAGE = 50;

export async function queuePage(rest, signal) {
  const [view, start] = (rest || "open").split("-");
  const offset = Number(start ?? 0);
  const body = h("div");
  await keepFresh(signal, async () => {
    const { rows, backlog } = await get(`queue?${new URLSearchParams({ view, offset, limit: PAGE })}`);
    fill(
      body,
      waiting(backlog),
      cards(rows.map(row), "Nothing here."),
      rows.length === PAGE && h("a", { href: `#/queue/${view}-${offset + PAGE}` }, `Next ${PAGE}`),
    );
  });
  return [
    h("h1", "Queue"),
    h("p.faint", "The last week's facts. Discrepancies and refuted claims come first, and what several sources confirm comes last."),
    tabs("Views", VIEWS, view, (key) => `#/queue/${key}`),
    body,
  ];
}

export function waiting({ documents, articles, claims, revisits, oldest }) {
  const parts = [
    documents && `${count(documents, "document")} to index`,
    articles && `${count(articles, "article")} to read`,
    claims && `${count(claims, "claim")} to check`,
    revisits && `${count(revisits, "claim")} to check again`,
  ].filter(Boolean);
  return parts.length ? dotted(...parts, oldest && `the oldest since ${moment(oldest)}`) : h("p.faint", "No work is waiting.");
}

function row(item) {
  const { verdict } = item;
  return h(
    "li.card.entry",
    badge(verdict?.verdict ?? "waiting"),
    h(
      "div",
      claimLink({ ...item, correction: verdict?.correction }),
      verdict?.correction && h("p", verdict.explanation),
      verdict?.change && h("p.change", marks(verdict), verdict.change.summary),
      dotted(item.why, `last seen ${moment(item.last_seen_at)}`),
    ),
  );
}
