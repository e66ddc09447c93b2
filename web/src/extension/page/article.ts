// Reads the article out of the page as the reader sees it, signed in or not.

import { isProbablyReaderable, Readability } from "@mozilla/readability";
import type { Schemas } from "../../shared/types";
import type { Article } from "../model/entry";
import { isHidden } from "./text";

const BLOCK = /^(P|DIV|H[1-6]|LI|DT|DD|TR|TD|TH|BR|BLOCKQUOTE|PRE|SECTION|ARTICLE|FIGURE|UL|OL)$/;
const VIDEOS = "video, iframe, embed, object";

export function readArticle(): Article | null {
  if (!document.body) return null;
  const copy = visibleCopy();
  const likely = isProbablyReaderable(copy);
  const read = new Readability(copy, { serializer: (node) => node as Element }).parse();
  const { text, links } = withLinks(read?.content ? paragraphs(read.content) : "");
  if (!read?.content || !/[\p{L}\p{N}]/u.test(text)) return null;
  return {
    title: read.title || document.title || location.hostname,
    site: read.siteName ?? location.hostname,
    text,
    links,
    hash: hash(text),
    publishedAt: dayOf(read.publishedTime),
    images: read.content.querySelectorAll("img").length,
    videos: read.content.querySelectorAll(VIDEOS).length,
    likely,
  };
}

/** Readability takes apart what it is given, and cannot see what a style sheet hides. */
function visibleCopy(): Document {
  const copy = document.cloneNode(true) as Document;
  const twins = copy.body.querySelectorAll("*");
  document.body.querySelectorAll("*").forEach((element, place) => {
    // Scripts hold the date and the title. An editable part is the reader's own draft.
    const draft = element instanceof HTMLElement && element.isContentEditable;
    if (element.tagName !== "SCRIPT" && (draft || isHidden(element))) twins[place]?.remove();
  });
  return copy;
}

/** The text, with each link's words between marks that `withLinks` takes out. */
function paragraphs(root: Node): string {
  const flatten = (node: Node): string => {
    if (node.nodeType === Node.TEXT_NODE) return (node.nodeValue ?? "").replaceAll("\0", "").replace(/\s+/g, " ");
    if (node.nodeName === "FIGCAPTION") return "\n";
    const inside = [...node.childNodes].map(flatten).join("");
    const url = node.nodeName === "A" ? URL.parse((node as Element).getAttribute("href") ?? "", location.href) : null;
    const isElsewhere = url?.protocol.startsWith("http") && url.href.split("#")[0] !== location.href.split("#")[0];
    if (isElsewhere && inside.trim() && !inside.includes("\n") && !inside.includes("\0"))
      return inside.replace(/\S(.*\S)?/, (words) => `\0${url?.href}\0${words}\0`);
    return BLOCK.test(node.nodeName) ? `\n${inside}\n` : inside;
  };
  const lines = flatten(root).split("\n");
  return lines
    .map((line) => line.replace(/ +/g, " ").trim())
    .filter(Boolean)
    .join("\n\n")
    .toWellFormed();
}

function withLinks(marked: string): Required<Pick<Article, "text" | "links">> {
  const parts = marked.split("\0");
  const found = { text: parts[0] ?? "", links: [] as Schemas["Link"][] };
  for (let at = 1, start = [...found.text].length; at < parts.length; at += 3) {
    const [url = "", words = "", after = ""] = parts.slice(at, at + 3);
    const end = start + [...words].length;
    found.links.push({ start, end, url });
    found.text += words + after;
    start = end + [...after].length;
  }
  return found;
}

/** The publisher's own day, which is what its "yesterday" counts from. */
function dayOf(time: string | null | undefined): string | null {
  const [day] = /^[12]\d{3}-\d\d-\d\d/.exec(time ?? "") ?? [];
  const midnight = day && new Date(day).toJSON();
  return day && midnight?.startsWith(day) ? midnight : null;
}

/** FNV-1a, since crypto.subtle is missing from pages that are not on HTTPS. */
function hash(text: string): string {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}:${value >>> 0}`;
}
