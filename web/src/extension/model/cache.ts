// Which earlier entry answers a question, and which belong to a page.

import { type Article, type Claim, type Entry, isActive, newestFirst } from "./entry";

const FRESH_MS = 60 * 60 * 1000;
const MOST_GROWTH = 0.2;

const CAMPAIGN_TAG = /^(utm_\w+|fbclid|gclid|mc_[ce]id|ocid|smid)$/i;

/** An address without what varies between visits to one page, and without any password. */
export function pageKey(address: string): string {
  const url = new URL(address);
  for (const name of [...url.searchParams.keys()]) if (CAMPAIGN_TAG.test(name)) url.searchParams.delete(name);
  // In a single-page site, the fragment is the path.
  if (!/^#[/!]/.test(url.hash)) url.hash = "";
  url.username = url.password = "";
  return url.href;
}

/** Whether both ask one server's one model about the same thing. */
export function isSamePair(a: Entry, b: Entry): boolean {
  const sameWords = a.kind === "article" || (a.title === b.title && a.imageKey === b.imageKey);
  return a.server === b.server && a.kind === b.kind && a.url === b.url && a.model === b.model && sameWords;
}

/** The entry that makes asking needless: one under way, or one done within the hour. */
export function reusable(
  entries: Iterable<Entry>,
  asked: Entry,
  article: Article | null,
  again: boolean,
): Entry | null {
  const last = newestFirst(entries).find((one) => isSamePair(one, asked));
  if (!last) return null;
  if (isActive(last)) return last;
  const fresh = last.state === "done" && asked.askedAt - last.askedAt < FRESH_MS;
  return fresh && !again && (!article || stillApplies(last, article)) ? last : null;
}

/** A site may swap the article under an address. A changed clock or count is no such swap. */
export function stillApplies(entry: Entry, article: Article): boolean {
  if (entry.article?.hash === article.hash) return true;
  // A teaser's claims are all in the full text, too.
  const sameSize = Math.abs(article.text.length / (entry.article?.length ?? 1) - 1) <= MOST_GROWTH;
  const judged = [...entry.claims, ...(entry.sentences ?? [])];
  return sameSize && entry.claims.length > 0 && judged.every((words) => isStillIn(article, words));
}

export const isStillIn = (article: Article | null, { anchor }: Pick<Claim, "anchor">) =>
  !!anchor && !!article?.text.includes(anchor.words);

/** What a page shows: its selections, and its newest article check with this model. */
export function shownOn(
  entries: Iterable<Entry>,
  url: string,
  chosen: { address: string; model: string | null },
): Entry[] {
  const here = newestFirst(entries).filter(
    (one) => one.url === url && one.server === chosen.address && (one.kind !== "article" || one.model === chosen.model),
  );
  return here.filter((one) => here.find((other) => isSamePair(one, other)) === one);
}
