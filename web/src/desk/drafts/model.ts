// A draft on the desk: its text, links and ticks, and how an edit changes them.

import type { CheckRequest, Report, Schemas, SentenceVerdict } from "../../shared/types";

export type Source = Schemas["GivenSource"];
export type Link = Schemas["Link"];

export interface Draft {
  title: string;
  text: string;
  /** Those of a Word file or a page, which the text does not spell out. */
  links: Link[];
  sources: Source[];
  followLinks: boolean;
}

export const BLANK: Draft = { title: "", text: "", links: [], sources: [], followLinks: false };

/** The server counts code points, where JavaScript counts an emoji as two. */
export const slice = (text: string, start: number, end?: number) => [...text].slice(start, end).join("");

export const request = ({ title, text, links, sources, followLinks }: Draft): CheckRequest => ({
  title: title || null,
  text,
  links,
  sources,
  follow_links: followLinks,
});

/** The draft with another text. A link moves with its words, and one in what was rewritten stays with the new words. */
export function withText(draft: Draft, text: string): Draft {
  if (draft.links.length === 0) return { ...draft, text };
  const [was, now] = [[...draft.text], [...text]];
  const most = Math.min(was.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head] === now[head]) head++;
  while (head + tail < most && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const place = (at: number, inside: number) =>
    at <= head ? at : at >= was.length - tail ? at + now.length - was.length : inside;
  const links = draft.links.map((link) => ({
    ...link,
    start: place(link.start, head),
    end: place(link.end, now.length - tail),
  }));
  return { ...draft, text, links: head + tail > 0 ? links.filter(({ start, end }) => start < end) : [] };
}

export const wordsOf = (report: Report, { start, end }: { start: number; end: number }) =>
  slice(report.text, start, end);

/** The sentences that someone has still to look at. */
export const openIn = (report: Report, ticks: string[]): SentenceVerdict[] =>
  report.sentences.filter(
    (sentence) => sentence.verdict && sentence.verdict !== "supported" && !ticks.includes(wordsOf(report, sentence)),
  );

/** Only offsets are stored, so that no word of a draft is left in the browser. */
export function saveTicks(checkId: string, report: Report, ticks: string[]): void {
  const starts = report.sentences
    .filter((sentence) => ticks.includes(wordsOf(report, sentence)))
    .map(({ start }) => start);
  if (starts.length > 0) localStorage.setItem(`ticks ${checkId}`, JSON.stringify(starts));
  else localStorage.removeItem(`ticks ${checkId}`);
}

export function loadTicks(checkId: string, report: Report): string[] {
  const starts = JSON.parse(localStorage.getItem(`ticks ${checkId}`) ?? "[]") as number[];
  return report.sentences.filter(({ start }) => starts.includes(start)).map((sentence) => wordsOf(report, sentence));
}
