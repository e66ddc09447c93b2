// One claim: its evidence, its reasoning, where it was said, its revisions, and its review.

import { get, isAtLeast, me, send, stream } from "./api.js";
import { cards, choice, count, day, dotted, field, fill, form, h, hostOf, moment, outsideLink } from "./dom.js";
import { badge, corrected, LABELS, marks, particulars } from "./verdicts.js";

const STANCES = { supports: "for", refutes: "against", neutral: "related" };

export async function claimPage(claimId, signal) {
  const path = `claims/${encodeURIComponent(claimId)}`;
  const [top, findings, history, review] = [h("div"), h("div"), h("div"), h("div")];
  let latest;

  // The form is not redrawn with the rest, so that a note half written survives a revision.
  const load = async () => {
    const page = await get(path);
    [latest] = page.revisions;
    fill(top, heading(page));
    fill(findings, disputes(page), evidence(page), reasoning(page));
    fill(history, timeline(page), sightings(page));
    if (!latest || review.firstChild) return;
    fill(review, isAtLeast("editor") ? [h("h2", "Review"), reviewForm(latest, save)] : [h("h2", "Dispute"), disputeForm(path, load)]);
  };
  const save = async (fields) => {
    await send("POST", `${path}/review`, { ...fields, revision: latest.revision }).finally(load);
  };
  stream.addEventListener("verdict", ({ detail }) => detail.data.claim_id === claimId && load(), { signal });
  await load();
  return [top, h("div.columns", findings, h("div", review, history))];
}

function heading({ claim, revisions: [verdict] }) {
  const title = h("h1", { dir: "auto" }, corrected(claim, verdict?.correction));
  if (!verdict) return [title, h("p", badge("waiting"), "This claim is waiting for its turn.")];
  return [
    title,
    h("p", badge(verdict.verdict), marks(verdict), verdict.explanation),
    verdict.leaning && sideBySide(claim, verdict.evidence[0]),
    dotted(
      verdict.review?.reviewer && `reviewed by ${verdict.review.reviewer}`,
      verdict.independent_sources > 0 && !verdict.review && count(verdict.independent_sources, "independent source"),
      ...particulars(verdict),
    ),
  ];
}

function sideBySide(claim, nearest) {
  const side = (name, text, source) => h("div.card", h("strong", name), h("p", { dir: "auto" }, text), source);
  return h("div.pair", side("The claim", claim), side("The nearest evidence", `“${nearest.quote}”`, credit(nearest)));
}

function disputes(page) {
  const entry = (one) =>
    h(
      "li.card",
      h("p", { dir: "auto" }, !one.settled && badge("flagged", "open"), one.note),
      dotted(moment(one.created_at), `of revision ${one.revision}`),
    );
  return page.disputes.length > 0 && [h("h2", "Readers' disputes"), cards(page.disputes.map(entry))];
}

function evidence({ revisions: [verdict], surroundings }) {
  if (!verdict) return null;
  const ratings = new Map(verdict.fact_checks.map((one) => [one.fact_check_id, one]));
  const quotes = verdict.evidence.map((item, place) => quote(item, surroundings[place], ratings.get(item.document_id)));
  const cited = new Set(verdict.evidence.map((item) => item.document_id));
  const related = verdict.fact_checks.filter((one) => !cited.has(one.fact_check_id));
  const rating = (one) => h("li.card", h("p", `“${one.claim}”`), credit(one, one.rating && `rated ${one.rating}`));
  return [
    h("h2", "Evidence"),
    cards(quotes, "Nothing in memory bears on this yet. It will be checked again when something does."),
    related.length > 0 && [h("h2", "Related fact-checks"), cards(related.map(rating))],
  ];
}

function quote(item, { before, after }, rated) {
  // The first and last words may have been cut through.
  const [opening, closing] = [before.replace(/^\S*\s(?=[^]{200})/, "… "), after.replace(/(?<=[^]{200})\s\S*$/, " …")];
  return h(
    `li.card.${item.stance}`,
    badge(item.stance, STANCES[item.stance]),
    h("blockquote", { dir: "auto" }, opening, h("mark", item.quote), closing),
    credit(item, rated && `rated ${rated.rating}`),
  );
}

function credit({ url, title, published_at, tier = "unknown", credit: licence }, note) {
  const name = title || hostOf(url) || "Untitled";
  return dotted(outsideLink(url, name), title && hostOf(url), tier !== "unknown" && tier, day(published_at) || "undated", licence, note);
}

function reasoning({ steps }) {
  return steps.length > 0 && [h("h2", "Reasoning"), h("ol.steps", steps.map((step) => h("li", step)))];
}

function timeline({ revisions }) {
  const entry = ({ verdict, checked_at, change, review }) =>
    h(
      `li.${verdict}`,
      badge(verdict),
      h("span.faint", moment(checked_at)),
      h("p", change?.summary ?? "First checked."),
      change?.cause === "review" && dotted(`“${review.note}”`, review.reviewer),
      change?.sources.slice(0, 2).map((one) => [review && h("blockquote", one.quote), credit(one)]),
    );
  return revisions.length > 0 && [h("h2", "Revisions"), h("ol.timeline", revisions.map(entry))];
}

function sightings(page) {
  const entry = (one) =>
    h(
      "li.card",
      one.title || one.url ? outsideLink(one.url, one.title || one.url) : "Asked directly",
      one.text !== page.claim && h("p", h("a", { href: `#/claims/${one.claim_id}` }, `“${one.text}”`)),
      dotted(
        one.speaker && `said by ${one.speaker}`,
        one.source,
        day(one.published_at ?? one.seen_at),
        one.retired && "since changed or withdrawn",
      ),
    );
  return [h("h2", "Where it was said"), cards(page.sightings.map(entry), "Nowhere yet.")];
}

function disputeForm(path, load) {
  const note = h("textarea", { rows: 2, required: true });
  return form(field("What is wrong? The desk will see this claim and your note.", note, "whole"), "Dispute", async () => {
    await send("POST", `${path}/dispute`, { note: note.value }).then(load);
    return "Sent.";
  });
}

function reviewForm(verdict, save) {
  const label = choice(LABELS, verdict.verdict);
  const note = h("textarea", { rows: 2, required: true });
  const reviewer = h("input", { value: localStorage.getItem("reviewer") ?? "", autocomplete: "name", size: 10 });
  const controls = [field("Verdict", label, "fit"), !me.user && field("Your name", reviewer, "fit"), field("Note", note, "whole")];
  return form(controls, "Save review", async () => {
    localStorage.setItem("reviewer", reviewer.value);
    await save({ verdict: label.value, note: note.value, reviewer: reviewer.value || null });
    note.value = "";
    return "Saved.";
  });
}
