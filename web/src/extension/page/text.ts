// A page's visible text, and finding words in it.

import { aroundFault } from "../../shared/wording";
import type { Anchor } from "../model/entry";

const UNREAD = new Set(["SCRIPT", "STYLE", "NOSCRIPT", "TEMPLATE", "TEXTAREA", "SELECT"]);
// Spacing is where a page and its extracted text differ most, so it is left out of both.
const SPACE = /[\s\u00ad\u200b]+/g;

const squeeze = (text: string) => text.replace(SPACE, "");

export const isHidden = (element: Element) =>
  UNREAD.has(element.tagName) || getComputedStyle(element).display === "none";

export class PageText {
  private text = "";
  private nodes: { node: Text; start: number }[] = [];

  constructor() {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) =>
      node instanceof Element
        ? isHidden(node)
          ? NodeFilter.FILTER_REJECT
          : NodeFilter.FILTER_SKIP
        : NodeFilter.FILTER_ACCEPT,
    );
    for (let node; (node = walker.nextNode() as Text | null);) {
      const squeezed = squeeze(node.data);
      if (squeezed) this.nodes.push({ node, start: this.text.length });
      this.text += squeezed;
    }
  }

  find({ words, before, part }: Anchor): Range | null {
    const wanted = squeeze(words);
    const fit = (start: number) => sharedEnding(this.text.slice(Math.max(0, start - 100), start), squeeze(before));
    const [best] = this.places(wanted).toSorted((a, b) => fit(b) - fit(a));
    if (best === undefined) return null;
    const [skipped, own] = part ? aroundFault(words, part) : ["", words];
    const start = best + squeeze(skipped).length;
    const range = new Range();
    range.setStart(...this.point(start));
    const [node, offset] = this.point(start + squeeze(own).length - 1);
    range.setEnd(node, offset + 1);
    return range;
  }

  /** The text that comes just before a range. */
  before({ startContainer, startOffset }: Range): string {
    const start = new Range();
    start.setStart(startContainer, startOffset);
    const next = this.nodes.find(({ node }) => start.comparePoint(node, node.length) > 0);
    const within = next?.node === startContainer ? squeeze(next.node.data.slice(0, startOffset)).length : 0;
    return this.text.slice(0, (next?.start ?? 0) + within).slice(-60);
  }

  private places(wanted: string): number[] {
    const found = [];
    for (let at = -1; wanted && found.length < 200 && (at = this.text.indexOf(wanted, at + 1)) >= 0;) found.push(at);
    return found;
  }

  private point(at: number): [Text, number] {
    const { node, start } = this.nodes.findLast((one) => one.start <= at)!;
    let offset = -1;
    for (let left = at - start; left >= 0;) left -= squeeze(node.data.charAt(++offset)).length;
    return [node, offset];
  }
}

function sharedEnding(a: string, b: string): number {
  let length = 0;
  while (length < b.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

export function readSelection(): Anchor | null {
  const selection = getSelection();
  const words = selection?.toString().trim();
  return selection?.rangeCount && words ? { words, before: new PageText().before(selection.getRangeAt(0)) } : null;
}
