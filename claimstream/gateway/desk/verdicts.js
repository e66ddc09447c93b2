// A verdict, as every page shows it.

import { day, dotted, h, moment } from "./dom.js";

export const LABELS = ["supported", "refuted", "mixed", "unverified"];

export const badge = (kind, text = kind) => h(`span.badge.${kind}`, text);

export function marks({ review, leaning }) {
  if (!review) return leaning ? badge("waiting", `leans ${leaning}`) : null;
  return review.flagged ? badge("flagged", "needs another look") : badge("reviewed");
}

export function particulars(verdict) {
  const sure = verdict.verdict !== "unverified" && !verdict.review;
  return [
    sure && `confidence ${Math.round(verdict.confidence * 100)}%`,
    ...verdict.context.map(({ words, meaning }) => `“${words}” is ${meaning}`),
    verdict.speaker && `said by ${verdict.speaker}`,
    verdict.claim_date && `as of ${day(verdict.claim_date)}`,
    verdict.degraded.length > 0 && `unavailable: ${verdict.degraded.join(", ")}`,
    `checked ${moment(verdict.checked_at)}`,
  ];
}

/** The text, with any words at fault marked. The offsets count code points. */
export function corrected(text, correction) {
  if (!correction) return text;
  const { start, end, source_says } = correction;
  const letters = [...text];
  const fault = h("mark.refuted", { title: `The source has “${source_says}”` }, letters.slice(start, end).join(""));
  return [letters.slice(0, start).join(""), fault, letters.slice(end).join("")];
}

export function claimLink({ claim_id, claim, correction }) {
  return h("a.claim", { href: `#/claims/${claim_id}`, dir: "auto" }, corrected(claim, correction));
}

export function verdictCard(verdict, note) {
  return h(
    "li.card.entry",
    badge(verdict.verdict),
    h(
      "div",
      claimLink(verdict),
      h("p", marks(verdict), verdict.explanation),
      verdict.change && h("p.change", verdict.change.summary),
      dotted(note, ...particulars(verdict)),
    ),
  );
}
