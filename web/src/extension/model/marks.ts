// What is drawn in a page, and on the toolbar, for its entries.

import type { Evidence, Label, Words } from "../../shared/types";
import { type Anchor, type Entry, isActive, type Sentence, unclaimed } from "./entry";
import { day, hostOf, isPartly, labelOf, leadQuote, nearestQuote, runsOf, unsupportedIn } from "../../shared/wording";
import { gradeOf, tally, tintOf } from "./wording";

export interface Mark {
  entryId: string;
  claimId: string | null;
  anchor: Anchor;
  /** "partly" paints nothing itself: its runs are "confirmed" and "unsupported" marks. */
  label: Label | "checking" | "confirmed" | "fault" | "partly" | "unsupported";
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
    const { name, sign } = labelOf(claim);
    const heading = claim.review
      ? `${name}, says an editor`
      : claim.correction || isPartly(claim)
        ? `${name}. ${claim.explanation}`
        : name;
    const [label, quote] = isPartly(claim)
      ? (["partly", nearestQuote(claim)] as const)
      : [claim.verdict, leadQuote(claim)];
    return [{ ...plain, ...cited(quote), claimId: claim.claim_id, anchor: claim.anchor, label, sign, heading }];
  });
  const ofSentence = (sentence: Sentence): Mark => {
    const { anchor, verdict, explanation, lead } = sentence;
    if (verdict === "supported") return { ...plain, anchor, label: "confirmed", sign: null, heading: explanation };
    const { name, sign } = labelOf(sentence);
    return {
      ...plain,
      ...cited(lead),
      anchor,
      label: isPartly(sentence) ? "partly" : verdict,
      sign,
      heading: `${name}. ${explanation}`,
    };
  };
  const faults = (entry.sentences ?? []).flatMap(({ fault, explanation }): Mark[] =>
    fault ? [{ ...plain, anchor: fault, label: "fault", sign: null, heading: explanation }] : [],
  );
  const runs = confirmedInPart(entry).flatMap(({ anchor, unsupported }) =>
    runsOf(anchor.words, unsupported)
      .filter(({ words }) => /[\p{L}\p{N}\p{S}%]/u.test(words))
      .map(({ start, end, isConfirmed }): Mark => ({
        ...plain,
        anchor: { ...anchor, part: { start, end } },
        label: isConfirmed ? "confirmed" : "unsupported",
        sign: null,
        heading: "",
      })),
  );
  return [...claims, ...unclaimed(entry).map(ofSentence), ...faults, ...runs];
}

/** The passages that have unsupported words. A claim speaks for its sentence, unless it was reworded or found nothing. */
function confirmedInPart(entry: Entry): { anchor: Anchor; unsupported: Words[] }[] {
  const claims = entry.claims.flatMap((claim) => {
    if (unsupportedIn(claim).length === 0) return claim.review || claim.verdict !== "unverified" ? claim : [];
    // The offsets are in the claim, whose spacing may differ from the page's.
    const isLiteral = claim.claim.replace(/\s/g, "") === claim.anchor?.words.replace(/\s/g, "");
    return claim.anchor && isLiteral ? { ...claim, anchor: { ...claim.anchor, words: claim.claim } } : [];
  });
  return [...claims, ...unclaimed({ ...entry, claims })].flatMap((ruled) => {
    const unsupported = unsupportedIn(ruled);
    return ruled.anchor && unsupported.length > 0 ? { anchor: ruled.anchor, unsupported } : [];
  });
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
