// An entry in the history: one thing that the reader asked, and all that is known of it.

import type {
  ArticleVerdict,
  Check,
  CheckRequest,
  Counts,
  Evidence,
  Label,
  Report,
  Schemas,
  Verdict,
  Words,
} from "../../shared/types";

/** Some words of a page, and enough of what precedes them to tell them from a repeat. */
export interface Anchor {
  words: string;
  before: string;
  /** If only a run of `words` is meant. A short word could not be found in a page by itself. */
  part?: Words;
}

export interface Article {
  title: string;
  site: string;
  text: string;
  hash: string;
  publishedAt: string | null;
  images: number;
  videos: number;
  /** Its links to other pages. Missing in history, where they are not kept. */
  links?: Schemas["Link"][];
  /** The page is laid out as an article is. */
  likely: boolean;
}

export type Claim = Verdict & Partial<ArticleVerdict> & { anchor: Anchor | null };

/** A sentence, or a clause of one, that the story's other reports confirm, in whole or in part, or dispute. */
export interface Sentence {
  start: number;
  end: number;
  anchor: Anchor;
  verdict: Label;
  explanation: string;
  lead: Evidence | null;
  /** The words at fault. */
  fault: Anchor | null;
  /** The words that no source has, by their offsets in `anchor.words`. */
  unsupported: Words[];
}

export interface Alert {
  kind: string;
  severity: string | null;
  words: string;
}

export type Summary = Omit<Report, "text" | "claims" | "sentences" | "tone" | "fallacies"> & { alerts: Alert[] };

export interface Attempt {
  at: number;
  message: string;
  status: number | null;
  retryAfter: number | null;
}

export interface Entry {
  /** Also the request's idempotency key, so that sending it again makes no second check. */
  id: string;
  kind: "article" | "links" | "selection" | "typed" | "image";
  server: string;
  url: string | null;
  title: string;
  /** Null for the server's default. */
  model: string | null;
  article: (Omit<Article, "text"> & { length: number }) | null;
  selection: Anchor | null;
  /** What tells one image of a page from another. */
  imageKey?: string;
  /** Dropped once the check is done. */
  request: CheckRequest | null;
  askedAt: number;
  checkId: string | null;
  state: "sending" | Check["state"];
  /** It was cancelled here, and the server has yet to hear. */
  cancelOwed: boolean;
  stage: string | null;
  step: string | null;
  error: string | null;
  attempts: Attempt[];
  claims: Claim[];
  /** Empty until the article has been compared with its story. */
  sentences: Sentence[];
  /** Other outlets' headlines, until the summary has them. */
  coverage?: Schemas["Coverage"][];
  /** For "links": the other tab's title, if that is what it was read against. */
  against?: string;
  summary: Summary | null;
  /** The ids of the claims that the reader has disputed. */
  disputed: string[];
  /** A verdict has changed, and the reader has not seen it. */
  revised: boolean;
}

export const isActive = (entry: Entry) => ["sending", "queued", "running"].includes(entry.state);

/** Until a check has its report, its claims are counted. */
export function countsOf({ summary, claims }: Entry): Counts {
  const having = (label: Label) => claims.filter((claim) => claim.verdict === label).length;
  return (
    summary?.counts ?? {
      supported: having("supported"),
      refuted: having("refuted"),
      mixed: having("mixed"),
      unverified: having("unverified"),
    }
  );
}

/** The sentences that no claim's card or mark already stands for. */
export function unclaimed({ sentences, claims }: Entry): Sentence[] {
  return sentences.filter(
    (sentence) => !claims.some(({ start = 0, end = 0 }) => start < sentence.end && sentence.start < end),
  );
}

export const newestFirst = (entries: Iterable<Entry>) => [...entries].sort((a, b) => b.askedAt - a.askedAt);
