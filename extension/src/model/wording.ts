// The words and signs that the panel, the page and the badge share.

import type { Evidence, Label } from "../gateway/types";
import type { Claim, Entry } from "./entry";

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

export const gradeOf = (entry: Entry) => (entry.kind === "article" && entry.summary?.rated ? entry.summary.grade : null);

export const decidedIn = (entry: Entry) => entry.claims.filter((one) => one.verdict !== "unverified").length;

/** A good grade is green only if most claims are supported and none is refuted. */
export function tintOf(entry: Entry): Label {
  const grade = gradeOf(entry);
  const having = (label: Label) => entry.claims.filter((one) => one.verdict === label).length;
  if (grade === "D" || grade === "F") return "refuted";
  if (grade === "C" || having("refuted") + having("mixed") > 0) return "mixed";
  return grade && 2 * having("supported") > entry.claims.length ? "supported" : "unverified";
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
