// What is drawn in a page, and on the toolbar, for its entries.

import type { Evidence, Label } from "../../shared/types";
import { type Anchor, type Entry, isActive, type Sentence, unclaimed } from "./entry";
import { day, hostOf, LABELS, leadQuote } from "../../shared/wording";
import { gradeOf, tally, tintOf } from "./wording";

export interface Mark {
  entryId: string;
  claimId: string | null;
  anchor: Anchor;
  label: Label | "checking" | "confirmed" | "fault";
  /** Null for a quiet mark, which has nothing in the margin. */
  sign: string | null;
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
  const claims = entry.claims.flatMap((claim): Mark[] => {
    if (!claim.anchor) return [];
    const { name, sign } = LABELS[claim.verdict];
    const heading = claim.review ? `${name}, says an editor` : claim.correction ? `${name}. ${claim.explanation}` : name;
    return [{ ...plain, ...cited(leadQuote(claim)), claimId: claim.claim_id, anchor: claim.anchor, label: claim.verdict, sign, heading }];
  });
  const ofSentence = ({ anchor, verdict, explanation, lead }: Sentence): Mark => {
    if (verdict === "supported") return { ...plain, anchor, label: "confirmed", sign: null, heading: explanation };
    const { name, sign } = LABELS[verdict];
    return { ...plain, ...cited(lead), anchor, label: verdict, sign, heading: `${name}. ${explanation}` };
  };
  const faults = (entry.sentences ?? []).flatMap(({ fault, explanation }): Mark[] =>
    fault ? [{ ...plain, anchor: fault, label: "fault", sign: null, heading: explanation }] : [],
  );
  return [...claims, ...unclaimed(entry).map(ofSentence), ...faults];
}

function cited(evidence?: Evidence | null): Partial<Mark> {
  if (!evidence) return {};
  return { quote: evidence.quote, source: `${hostOf(evidence.url) || evidence.title} · ${day(evidence.published_at)}` };
}

export function badgeOf(entry: Entry): Badge | null {
  const grade = gradeOf(entry);
  if (grade) return { text: grade, colour: COLOURS[tintOf(entry)], title: `Grade ${grade}: ${tally(entry)}` };
  if (isActive(entry)) return { text: "…", colour: GREY, title: "Checking" };
  if (entry.state === "failed") return { text: "!", colour: GREY, title: "Not checked" };
  return entry.state === "done" ? { text: "–", colour: GREY, title: `Not rated: ${tally(entry)}` } : null;
}
