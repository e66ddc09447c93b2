// Turns what the reader asks into a new entry.

import type { CheckRequest, Schemas } from "../../shared/types";
import { CLAIM_CHARACTERS, isOneClaim } from "../../shared/wording";
import type { Anchor, Article, Entry } from "./entry";

/** With fewer, a report says too little to be worth asking for. */
const LEAST_CLAIMS = 3;
// The gateway's limits.
const ARTICLE_CHARACTERS = 200_000;
const URL_CHARACTERS = 4_096;
const SOURCES = 50;
const LINKS = 1_000;

export type Question =
  | { kind: "article" | "links"; url: string; article: Article; other?: { url: string; article: Article } }
  | { kind: "selection"; url: string | null; title: string; selection: Anchor }
  | { kind: "image"; url: string | null; source: string; pixels: string | null }
  | { kind: "typed"; text: string };

export function newEntry(question: Question, server: string, model: string | null, id: string, now: number): Entry {
  const blank = {
    ...{ id, server, model, askedAt: now, kind: question.kind, url: null, article: null, selection: null },
    ...{ checkId: null, cancelOwed: false, stage: null, step: null, error: null, attempts: [] },
    ...{ claims: [], sentences: [], summary: null, disputed: [], revised: false },
  };
  return { ...blank, ...subject(question), state: "sending", request: { ...request(question), model } };
}

function subject(question: Question): Pick<Entry, "title"> & Partial<Entry> {
  if (question.kind === "typed") return { title: question.text };
  if (question.kind === "image") {
    const { url, source, pixels } = question;
    return { url, title: "The words in an image", imageKey: `${(pixels ?? source).length} ${source.slice(-200)}` };
  }
  if (question.kind === "selection") {
    return { url: question.url, title: question.selection.words, selection: question.selection };
  }
  const { text, ...rest } = { ...question.article, links: undefined };
  return {
    url: question.url,
    title: rest.title,
    article: { ...rest, length: text.length },
    against: question.other?.article.title,
  };
}

function request(question: Question): CheckRequest {
  if (question.kind === "typed") {
    return isOneClaim(question.text) ? { claim: question.text } : { text: question.text, min_claims: LEAST_CLAIMS };
  }
  // The address lets the server keep a page from vouching for itself.
  const url = webUrl(question.url);
  if (question.kind === "image") {
    // The server fetches an image that the page may not read.
    return {
      ...(question.pixels ? { url, image: question.pixels } : { url: question.source }),
      min_claims: LEAST_CLAIMS,
    };
  }
  if (question.kind === "selection") {
    const text = question.selection.words;
    return {
      url,
      text,
      title: cut(question.title, CLAIM_CHARACTERS),
      as_claim: isOneClaim(text),
      min_claims: LEAST_CLAIMS,
    };
  }
  const { text, title, publishedAt, links = [] } = question.article;
  const { other } = question;
  const sources = other && [
    {
      text: cut(other.article.text, ARTICLE_CHARACTERS),
      title: cut(other.article.title, CLAIM_CHARACTERS),
      url: webUrl(other.url),
    },
  ];
  const asked = sources
    ? { sources }
    : question.kind === "links"
      ? { follow_links: true, links: firstPages(links) }
      : { min_claims: LEAST_CLAIMS };
  return {
    url,
    text: cut(text, ARTICLE_CHARACTERS),
    title: cut(title, CLAIM_CHARACTERS),
    published_at: publishedAt,
    ...asked,
  };
}

function firstPages(links: Schemas["Link"][]): Schemas["Link"][] {
  const usable = links.filter(({ url }) => url.length <= URL_CHARACTERS).slice(0, LINKS);
  const pages = [...new Set(usable.map(({ url }) => url))].slice(0, SOURCES);
  return usable.filter(({ url }) => pages.includes(url));
}

const webUrl = (url: string | null) => (url?.startsWith("http") && url.length <= URL_CHARACTERS ? url : null);

const cut = (text: string, length: number) => text.slice(0, length).toWellFormed();
