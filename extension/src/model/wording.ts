// The words and signs that the panel, the page and the badge share.

import type { Correction, Evidence, Label } from "../gateway/types";
import { type Claim, countsOf, type Entry } from "./entry";

export const LABELS: Record<Label, { name: string; sign: string }> = {
  supported: { name: "Supported", sign: "✓" },
  refuted: { name: "Refuted", sign: "✕" },
  mixed: { name: "Mixed", sign: "±" },
  unverified: { name: "No evidence yet", sign: "?" },
};

/** The strongest quote for the verdict. A claim with no verdict has none, lest it seem to have one. */
export function leadQuote(claim: Claim): Evidence | undefined {
  const wanted = { supported: ["supports"], refuted: ["refutes"], mixed: ["supports", "refutes"], unverified: [""] };
  return claim.evidence.find((one) => wanted[claim.verdict].includes(one.stance));
}

/** For a claim with no verdict, the quote that points one way too weakly. */
export const nearestQuote = (claim: Claim): Evidence | undefined => (claim.leaning ? claim.evidence[0] : undefined);

export const gradeOf = (entry: Entry) => (entry.kind === "article" && entry.summary?.rated ? entry.summary.grade : null);

/** A good grade is green only if most key claims are supported and nothing is flagged. */
export function tintOf(entry: Entry): Label {
  const grade = gradeOf(entry);
  const { refuted, mixed } = countsOf(entry);
  const supported = entry.claims.filter((claim) => claim.verdict === "supported").length;
  if (grade === "D" || grade === "F") return "refuted";
  if (grade === "C" || refuted + mixed > 0) return "mixed";
  return grade && 2 * supported > entry.claims.length ? "supported" : "unverified";
}

export function tally(entry: Entry): string {
  const { supported, refuted, mixed, unverified } = countsOf(entry);
  return `${supported} supported, ${refuted} refuted, ${mixed} mixed, ${unverified} unverified`;
}

/** The words before the fault, those at fault, and those after. The offsets count code points. */
export function aroundFault(text: string, { start, end }: Correction): [string, string, string] {
  const points = [...text];
  return [points.slice(0, start).join(""), points.slice(start, end).join(""), points.slice(end).join("")];
}

export const count = (number: number, noun: string) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const spaced = (name: string) => name.replaceAll("_", " ");

export const hostOf = (url: string | null) => URL.parse(url ?? "")?.hostname.replace(/^www\./, "") ?? "";

export function day(time: string | null): string {
  return time ? new Date(time).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" }).replaceAll(" ", "\u00a0") : "undated";
}

export function moment(time: number | string): string {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
