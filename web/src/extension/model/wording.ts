// How an entry is summed up, in the panel, the page and the badge.

import type { Label } from "../../shared/types";
import { countsOf, type Entry } from "./entry";

export const gradeOf = (entry: Entry) =>
  entry.kind === "article" && entry.summary?.rated ? entry.summary.grade : null;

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
