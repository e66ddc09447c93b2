// The words and signs that the desk and the extension share.

import type { Evidence, Label, Verdict, Words } from "./types";

export const LABELS: Record<Label, { name: string; sign: string }> = {
  supported: { name: "Supported", sign: "✓" },
  refuted: { name: "Refuted", sign: "✕" },
  mixed: { name: "Mixed", sign: "±" },
  unverified: { name: "No evidence yet", sign: "?" },
};
/** For editors, and wherever "unverified" may stand for something partly confirmed, as in a total. */
export const PLAIN_LABELS = { ...LABELS, unverified: { ...LABELS.unverified, name: "Unverified" } };
const PARTLY = { name: "Partly confirmed", sign: "◐" };

/** A claim's verdict or a sentence's, or a bare label. */
export interface Ruled {
  verdict: Label;
  unsupported?: Words[];
  review?: Verdict["review"];
  start?: number;
  end?: number;
}

/** The words to mark. An editor rules on the whole claim, and a clause that is all unsupported is simply unverified. */
export function unsupportedIn(ruled?: Ruled | null): Words[] {
  const runs = ruled?.review ? [] : (ruled?.unsupported ?? []);
  return runs.filter(({ start, end }) => start !== ruled?.start || end !== ruled.end);
}

export const isPartly = (ruled: Ruled) => ruled.verdict === "unverified" && unsupportedIn(ruled).length > 0;

export const labelOf = (ruled: Ruled, labels = LABELS) => (isPartly(ruled) ? PARTLY : labels[ruled.verdict]);

export const moved = <Run extends Words>(run: Run, by: number): Run => ({
  ...run,
  start: run.start + by,
  end: run.end + by,
});

/** A text, cut into its confirmed and its unsupported runs. The offsets count code points. */
export function runsOf(text: string, unsupported: Words[]): (Words & { words: string; isConfirmed: boolean })[] {
  const points = [...text];
  const inside = unsupported.flatMap(({ start, end }) => [start, end]).filter((cut) => cut > 0 && cut < points.length);
  const cuts = [...new Set([0, ...inside])].sort((a, b) => a - b);
  return cuts.map((start, place) => {
    const end = cuts[place + 1] ?? points.length;
    return {
      start,
      end,
      words: points.slice(start, end).join(""),
      isConfirmed: !unsupported.some((run) => run.start <= start && start < run.end),
    };
  });
}

/** Names the unsupported words, for someone who cannot see the marks. Empty if the explanation has quoted them. */
export function notConfirmed(text: string, unsupported: Words[], explanation = ""): string {
  const quoted = runsOf(text, unsupported).flatMap(({ words, isConfirmed }) => (isConfirmed ? [] : `“${words}”`));
  return quoted.every((words) => explanation.includes(words)) ? "" : `No source has ${listed(quoted)}.`;
}

export const STANCES = { supports: "For", refutes: "Against", neutral: "Related" };

export const TRANSCRIBED = {
  speech: "Transcribed by machine, which may have misheard it.",
  image: "Read from a picture by machine. Only the words are checked, and not the picture.",
};

/** The gateway's limit. */
export const CLAIM_CHARACTERS = 1_000;
/** Any short capitalised or dotted word may be an abbreviation, and so may any short word before a figure. */
const MAY_BE_SHORTENED = /(?:^|[^\p{L}\d.])(?:\p{Lu}\p{Ll}{0,4}|(?:\p{L}\.)+\p{L}|vs?)\. *$/u;
const MAY_BE_SHORTENED_BEFORE_A_FIGURE = /(?:^|\s)\p{L}{1,6}\. *$/u;
const OPENS_A_SENTENCE =
  /^(?:["“‘']|(?:The|An?|Th[ie]se?|That|Those|There|Then|They|Their|He|His|She|Her|Its?|We|I|You|But|And|In|On|At|After|When|If)\s)/;

function runsOn(before: string, after: string): boolean {
  if (/^\p{Sc}?\d/u.test(after) && MAY_BE_SHORTENED_BEFORE_A_FIGURE.test(before)) return true;
  return MAY_BE_SHORTENED.test(before) && !OPENS_A_SENTENCE.test(after);
}

/** Each with the space that follows it. */
export function sentencesOf(text: string): string[] {
  const found: string[] = [];
  for (const { segment } of new Intl.Segmenter("en", { granularity: "sentence" }).segment(text)) {
    found.push(runsOn(found.at(-1) ?? "", segment) ? `${found.pop()}${segment}` : segment);
  }
  return found;
}

export const isOneClaim = (text: string) =>
  text.length <= CLAIM_CHARACTERS && sentencesOf(text.replace(/\s+/g, " ")).length <= 1;

/** The strongest quote for the verdict. A claim with no verdict has none, lest it seem to have one. */
export function leadQuote(claim: Pick<Verdict, "verdict" | "evidence">): Evidence | undefined {
  const wanted = { supported: ["supports"], refuted: ["refutes"], mixed: ["supports", "refutes"], unverified: [""] };
  return claim.evidence.find((one) => wanted[claim.verdict].includes(one.stance));
}

/** For a claim with no verdict, the quote that confirms a part of it, or points one way too weakly. */
export const nearestQuote = (claim: Verdict): Evidence | undefined =>
  claim.leaning || isPartly(claim) ? claim.evidence[0] : undefined;

/** The words before the fault, those at fault, and those after. The offsets count code points. */
export function aroundFault(text: string, { start, end }: Words): [string, string, string] {
  const points = [...text];
  return [points.slice(0, start).join(""), points.slice(start, end).join(""), points.slice(end).join("")];
}

/** One of the gateway's phrases, as a sentence. An address or a file's name keeps its case. */
export function asSentence(phrase: string): string {
  const worded = phrase.replace(/^[a-z]+(?:_[a-z]+)+\b(?![./])/, spaced);
  return worded.replace(/^[a-z](?=[a-z’']*[\s,:]\s*(?!\/))/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, ".");
}

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${number.toLocaleString()} ${number === 1 ? noun : plural}`;

export const listed = (names: string[]) => new Intl.ListFormat("en-GB").format(names);

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const spaced = (name: string) => name.replaceAll("_", " ");

export const providerName = (name: string) => spaced(name).replace(/^./, (first) => first.toUpperCase());

export const hostOf = (url: string | null) => URL.parse(url ?? "")?.hostname.replace(/^www\./, "") ?? "";

export function day(time: string | null): string {
  return time
    ? new Date(time).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" }).replaceAll(" ", "\u00a0")
    : "undated";
}

export function clock(seconds: number): string {
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours] : []), ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}

/** Where some words stand in their source. */
export function placeIn({ page, at_seconds }: { page?: number | null; at_seconds?: number | null }): string {
  return page ? `page ${page}` : at_seconds == null ? "" : `at ${clock(at_seconds)}`;
}

export function moment(time: number | string): string {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

export const STAGES = new Map([
  ["extract", "Picking out the claims"],
  ["compare", "Comparing with other reports"],
  ["classify", "Looking for earlier checks"],
  ["retrieve", "Finding evidence"],
  ["reason", "Reading the evidence"],
  ["research", "Searching the web"],
  ["judge", "Asking the LLM"],
  ["score", "Weighing it up"],
]);
