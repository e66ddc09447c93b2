// What is drawn in a page, and on the toolbar, for its entries.

import type { Label } from "../gateway/types";
import { type Anchor, type Entry, isActive } from "./entry";
import { day, gradeOf, hostOf, LABELS, leadQuote, tintOf } from "./wording";

export interface Mark {
  entryId: string;
  claimId: string | null;
  anchor: Anchor;
  label: Label | "checking";
  sign: string;
  heading: string;
  quote: string | null;
  source: string | null;
}

export interface Badge {
  text: string;
  colour: string;
  title: string;
}

const GREY = "#5b606b";
const COLOURS = { supported: "#146c3c", mixed: "#8a5a00", refuted: "#b3261e", unverified: GREY };

export function marksOf(entry: Entry): Mark[] {
  const plain = { entryId: entry.id, claimId: null, quote: null, source: null };
  if (entry.selection && entry.claims.length === 0 && entry.state !== "cancelled") {
    const [sign, heading] = isActive(entry) ? ["…", "Checking"] : ["!", "Not checked"];
    return [{ ...plain, anchor: entry.selection, label: "checking", sign, heading, source: entry.error }];
  }
  return entry.claims.flatMap((claim) => {
    if (!claim.anchor) return [];
    const { name, sign } = LABELS[claim.verdict];
    const lead = leadQuote(claim);
    const quoted = lead && { quote: lead.quote, source: `${hostOf(lead.url) || lead.title} · ${day(lead.published_at)}` };
    const heading = claim.review ? `${name}, says an editor` : name;
    return { ...plain, ...quoted, claimId: claim.claim_id, anchor: claim.anchor, label: claim.verdict, sign, heading };
  });
}

export function badgeOf(entry: Entry): Badge | null {
  const grade = gradeOf(entry);
  if (grade) return { text: grade, colour: COLOURS[tintOf(entry)], title: `Grade ${grade}` };
  if (isActive(entry)) return { text: "…", colour: GREY, title: "Checking" };
  if (entry.state === "failed") return { text: "!", colour: GREY, title: "Not checked" };
  return entry.state === "done" ? { text: "–", colour: GREY, title: "Not rated" } : null;
}
