// Charts of volume, verdicts and backlog, and the exports.

import { download, get, keepFresh } from "./api.js";
import { attempt, fill, h, tabs } from "./dom.js";
import { waiting } from "./queue.js";
import { badge, LABELS } from "./verdicts.js";

const SPANS = { hour: "24 hours", day: "30 days" };
const EXPORTS = [
  ["jsonl", "JSON Lines", "verdicts.jsonl"],
  ["csv", "CSV", "verdicts.csv"],
  ["claimreview", "ClaimReview (reviewed only)", "claimreview.json"],
];

export async function activityPage(rest, signal) {
  const by = rest || "hour";
  const [charts, output] = [h("div"), h("output")];
  const format = by === "day" ? { month: "short", day: "numeric", timeZone: "UTC" } : { weekday: "short", hour: "2-digit", minute: "2-digit" };
  await keepFresh(signal, async () => {
    if (charts.querySelector("details[open]")) return;
    const query = new URLSearchParams({ by, count: by === "day" ? 30 : 24 });
    const [periods, { backlog }] = await Promise.all([get(`activity?${query}`), get("queue?limit=1")]);
    const times = periods.map((one) => new Date(one.start).toLocaleString([], format));
    const series = (kind, name, pick) => ({ kind, name, values: periods.map(pick) });
    fill(
      charts,
      waiting(backlog),
      chart("Articles read", times, [series("plain", "articles", (one) => one.articles)]),
      chart("Verdicts", times, LABELS.map((label) => series(label, label, (one) => one.verdicts[label] ?? 0))),
      chart("Backlog, at its longest", times, [series("plain", "waiting", (one) => one.backlog)]),
    );
  });
  const save = ([name, label, file]) => h("button", { onclick: () => attempt(output, () => download(`export/${name}`, file)) }, label);
  return [
    h("h1", "Activity"),
    tabs("Span", SPANS, by, (key) => `#/activity/${key}`),
    charts,
    h("h2", "Export verdicts"),
    h("p.row", EXPORTS.map(save)),
    h("p", h("a", { href: "v1/verdicts.atom" }, "Atom feed of verdicts")),
    output,
  ];
}

function chart(title, times, series) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const most = Math.max(...times.map((_, place) => sum(series.map((one) => one.values[place]))));
  const figure = (one, place) => one.values[place]?.toLocaleString() ?? "not measured";
  const piece = (kind, value) => {
    const element = h(`span.${kind}`);
    element.style.height = `${(100 * value) / most}%`;
    return element;
  };
  const bar = (time, place) =>
    h(
      "div",
      { title: [time, ...series.map((one) => `${one.name}: ${figure(one, place)}`)].join("\n") },
      series.map(({ kind, values }) => values[place] > 0 && piece(kind, values[place])),
    );
  const line = (time, place) => h("tr", h("th", time), series.map((one) => h("td", figure(one, place))));
  return [
    h("h2", title),
    h(
      "div.card",
      series.length > 1 && h("p", series.map((one) => badge(one.kind, `${sum(one.values).toLocaleString()} ${one.name}`))),
      h("p.faint", `Peak ${most.toLocaleString()}`),
      h("div.bars", { role: "img", ariaLabel: `${title}. The figures follow as a table.` }, times.map(bar)),
      h("p.faint.axis", h("span", times[0]), h("span", times.at(-1))),
      h("details", h("summary", "As a table"), h("table", h("tr", h("th", "From"), series.map((one) => h("th", one.name))), times.map(line))),
    ),
  ];
}
