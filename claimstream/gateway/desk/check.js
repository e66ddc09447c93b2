// The box for checking something, and verdicts as they come.

import { get, isAtLeast, keepFresh, send, stream } from "./api.js";
import { cards, dotted, field, fill, form, h, outsideLink } from "./dom.js";
import { LABELS, verdictCard } from "./verdicts.js";

const LONGEST_CLAIM = 300;

export async function checkPage(_, signal) {
  const box = h("textarea", { rows: 3, required: true });
  const result = h("section", { ariaLabel: "Result", ariaLive: "polite" });
  const live = h("div");
  const step = h("p.faint");
  let checkId;

  const showResult = async () => {
    const asked = checkId;
    const check = await get(`checks/${asked}`);
    if (asked !== checkId) return;
    const going = ["queued", "running"].includes(check.state);
    fill(result, describe(check), going && step);
    // Someone who is not signed in has no stream.
    if (going && !isAtLeast("reader") && !signal.aborted) setTimeout(showResult, 1000);
  };
  for (const type of ["verdict", "report", "check.failed"]) {
    stream.addEventListener(type, ({ detail }) => detail.check_id === checkId && showResult(), { signal });
  }
  const showStep = ({ detail }) => detail.check_id === checkId && detail.data.step && fill(step, detail.data.step.summary);
  stream.addEventListener("check.progress", showStep, { signal });
  stream.addEventListener("connection", ({ detail: open }) => open && checkId && showResult(), { signal });
  const submit = async () => {
    fill(step);
    checkId = (await send("POST", "checks", subjectOf(box.value.trim()))).check_id;
    await showResult();
  };
  const asking = [h("h1", "Check"), form(field("A claim, an article's text, or its address", box, "whole"), "Check", submit), result];
  if (!isAtLeast("reader")) return asking;
  await keepFresh(signal, async () => {
    const verdicts = await get("verdicts?limit=30");
    fill(live, cards(verdicts.map((one) => verdictCard(one)), "No verdicts yet."));
  });
  return [asking, h("h2", isAtLeast("editor") ? "Live verdicts" : "Your verdicts"), live];
}

function subjectOf(text) {
  if (/^https?:\/\/\S+$/i.test(text)) return { url: text };
  const sentences = text.split(/[a-z\d]{3}[.!?]\s+[A-Z]|\n/).length;
  return sentences > 1 || text.length > LONGEST_CLAIM ? { text } : { claim: text };
}

function describe({ state, error, report, verdicts }) {
  if (error) return h("p.problem", error);
  return [
    state !== "done" && h("p.faint", state === "cancelled" ? "Cancelled." : "Checking…"),
    report && reportCard(report),
    h("ul.cards", verdicts.map((one) => verdictCard(one))),
  ];
}

function reportCard(report) {
  const letters = [...report.text];
  const alert = ({ kind, start, end }) => `${kind.replaceAll("_", " ")}: “${letters.slice(start, end).join("")}”`;
  return h(
    "div.card.cards",
    h("strong", report.rated ? `Grade ${report.grade}, ${report.trust_score} of 100` : "Not rated"),
    h("p", LABELS.map((label) => `${report.counts[label]} ${label}`).join(", ")),
    dotted(
      report.url ? outsideLink(report.url, report.title || report.url) : report.title,
      report.not_checked,
      report.compared_with.length > 0 && `compared with ${report.compared_with.join(", ")}`,
      !report.not_checked && report.not_compared && `not compared: ${report.not_compared}`,
      report.partial && "only part of it could be read",
    ),
    report.tone.map((one) => h("p.faint", alert(one))),
    h("details", h("summary", "The text that was checked"), h("p.article", { dir: "auto" }, report.text)),
  );
}
