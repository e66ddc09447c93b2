// The desk's own words, and its reading of what is typed into it.

import type { Label, Schemas } from "../shared/types";
import { count, day, isOneClaim, PLAIN_LABELS, sentencesOf } from "../shared/wording";

export const VERDICTS = Object.keys(PLAIN_LABELS) as Label[];
export const VERDICT_NAMES = Object.fromEntries(VERDICTS.map((label) => [label, PLAIN_LABELS[label].name])) as Record<
  Label,
  string
>;

export type Kind = "claim" | "text" | "url";

const ADDRESS =
  /^(?:https?:\/\/\S+|(?:(?:[\p{L}\d-]+\.)+\p{L}{2,}|\d+(?:\.\d+){3}|localhost)(?::\d+)?(?:[/?#]\S*)?)$/iu;
const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

export function kindOf(text: string): Kind {
  if (ADDRESS.test(text)) return "url";
  return isOneClaim(text) && !text.includes("\n\n") ? "claim" : "text";
}

export function asUrl(text: string): string {
  if (/^[a-z][a-z\d+-]*:\/\//i.test(text)) return text;
  if (!ADDRESS.test(text)) throw new Error("That is not a web address. One looks like example.org/report.");
  return `https://${text}`;
}

export function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (seconds > 14 * 86_400) return day(time);
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? `${count(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now";
}

export function workWaiting({ documents, articles, claims, revisits, oldest }: Schemas["Backlog"]): string {
  const parts = [
    documents && `${count(documents, "document")} to index`,
    articles && `${count(articles, "article")} to read`,
    claims && `${count(claims, "claim")} to check`,
    revisits && `${count(revisits, "claim")} to check again`,
  ].filter(Boolean);
  return parts.length > 0
    ? `Waiting: ${parts.join(", ")}${oldest ? `. The oldest came ${ago(oldest)}` : ""}.`
    : "No work is waiting.";
}

export function workShed({ shed_claims: claims, shed_articles: articles }: Schemas["Backlog"]): string | null {
  if (claims + articles === 0) return null;
  return `The feeds bring more than can be checked. In the last week ${count(claims, "claim")} and ${count(articles, "whole article")} were given up.`;
}

/** Unicode cannot decompose these into a plain letter and a mark. The gateway folds the same ones. */
const PLAIN_LETTERS: Record<string, string> = {
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
};

export const folded = (word: string) =>
  word
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter);

/** Whether a word is an inflection of one of the stems. The stemmer ends "ferry" with an i. */
export function hasStem(word: string, stems: string[]): boolean {
  const plain = folded(word);
  return stems.some((stem) =>
    stem.length > 3
      ? plain.startsWith(stem.replace(/i$/, ""))
      : new RegExp(`^(?:|s|es|ed|.?ing)$`).test(plain.slice(stem.length)) && plain.startsWith(stem),
  );
}

/** A quote's text before, in and after its one sentence that is nearest to the claim. */
export function aroundKeySentence(quote: string, claim: string, sourceSays = ""): [string, string, string] {
  const stemsOf = (text: string) =>
    new Set(
      folded(text)
        .match(/\d[\d.,]*\d|\d|\p{L}{4,}/gu)
        ?.map((word) => word.slice(0, 5)),
    );
  const wanted = stemsOf(claim);
  const sentences = sentencesOf(quote);
  const nearness = sentences.map(
    (text) =>
      [...stemsOf(text)].filter((stem) => wanted.has(stem)).length + (sourceSays && text.includes(sourceSays) ? 2 : 0),
  );
  const place = nearness.indexOf(Math.max(...nearness));
  const key = sentences[place] ?? quote;
  return [
    sentences.slice(0, place).join(""),
    key.trimEnd(),
    key.slice(key.trimEnd().length) + sentences.slice(place + 1).join(""),
  ];
}
