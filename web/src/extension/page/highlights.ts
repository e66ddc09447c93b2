// Paints sentences without touching the page's nodes, and puts a sign in the margin beside each claim.

import type { Mark } from "../model/marks";
import { askWorker } from "../platform/messages";
import { element, onClick, overlay, place } from "./overlay";
import { PageText } from "./text";

const LABELS = ["supported", "refuted", "mixed", "unverified", "checking", "confirmed", "fault", "unsupported"];
const SETTLE_MS = 400;
const SIGN_PIXELS = 26;

interface Painted {
  mark: Mark;
  range: Range;
  /** What the range held when it was found. */
  words: string;
  sign: HTMLElement | null;
}

let marks: Mark[] = [];
let painted: Painted[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;
const observer = new MutationObserver(() => (timer ??= setTimeout(recover, SETTLE_MS)));

export function paint(wanted: Mark[]): void {
  if (JSON.stringify(wanted) !== JSON.stringify(marks) || !isIntact()) draw(wanted);
}

export function reveal(entryId: string, claimId: string): boolean {
  const one = painted.find(({ mark }) => mark.entryId === entryId && mark.claimId === claimId);
  if (!one) return false;
  one.range.startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
  scrollBy({ top: one.range.getBoundingClientRect().top - innerHeight / 3, behavior: "instant" });
  CSS.highlights.set("claimstream-revealed", new Highlight(one.range));
  setTimeout(() => CSS.highlights.delete("claimstream-revealed"), 2000);
  return true;
}

export function listen(): void {
  onClick(document, ({ clientX: x, clientY: y, target }) => {
    if (!getSelection()?.isCollapsed || (target as Element).closest?.("a, button, input, claimstream-overlay")) return;
    const covers = (box: DOMRect) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
    const hit = painted.find(({ range, sign }) => sign && [...range.getClientRects()].some(covers));
    if (hit) open(hit.mark);
  });
  addEventListener("scroll", placeSigns, { capture: true, passive: true });
  addEventListener("resize", placeSigns);
  new ResizeObserver(placeSigns).observe(document.body ?? document.documentElement);
}

const isIntact = () =>
  painted.length === marks.length && painted.every(({ range, words }) => range.toString() === words);

/** The page has changed, perhaps by redrawing the same words. */
function recover(): void {
  timer = undefined;
  const found = painted.length;
  if (isIntact()) return placeSigns();
  draw(marks);
  if (painted.length !== found) askWorker("pageChanged").catch(() => observer.disconnect());
}

function draw(wanted: Mark[]): void {
  const text = wanted.length > 0 ? new PageText() : null;
  const signs = new Map(painted.map((one) => [JSON.stringify(one.mark), one.sign]));
  const old = painted;
  marks = wanted;
  painted = marks.flatMap((mark) => {
    const range = text?.find(mark.anchor);
    // A sign that stays keeps the keyboard's focus.
    return range
      ? { mark, range, words: range.toString(), sign: signs.get(JSON.stringify(mark)) ?? signFor(mark) }
      : [];
  });
  for (const { sign } of old) if (!painted.some((one) => one.sign === sign)) sign?.remove();
  for (const label of LABELS) {
    const ranges = painted.filter(({ mark }) => mark.label === label).map(({ range }) => range);
    if (ranges.length > 0) CSS.highlights.set(`claimstream-${label}`, new Highlight(...ranges));
    else CSS.highlights.delete(`claimstream-${label}`);
  }
  placeSigns();
  if (text) observer.observe(document.documentElement, { subtree: true, childList: true, characterData: true });
  else observer.disconnect();
}

function signFor(mark: Mark): HTMLElement | null {
  if (!mark.sign) return null;
  const button = element("button", "", mark.sign);
  button.ariaLabel = `${mark.heading}: ${mark.anchor.words}`;
  onClick(button, () => open(mark));
  const note = element("div", "note", element("strong", "", mark.heading));
  if (mark.quote) note.append(element("blockquote", "", mark.quote));
  if (mark.source) note.append(element("small", "", mark.source));
  return overlay().appendChild(element("div", `sign ${mark.label}`, button, note));
}

function placeSigns(): void {
  const taken: DOMPoint[] = [];
  for (const { range, sign } of painted) {
    if (!sign) continue;
    const [line] = range.getClientRects();
    sign.hidden = !line;
    if (!line) continue;
    const at = new DOMPoint(Math.max(2, blockOf(range).left - SIGN_PIXELS), line.top);
    while (taken.some(({ x, y }) => Math.hypot(x - at.x, y - at.y) < SIGN_PIXELS - 4)) at.y += 2;
    taken.push(at);
    place(sign, at.x, at.y);
  }
}

function blockOf(range: Range): DOMRect {
  let block = range.startContainer.parentElement;
  while (block?.parentElement && /inline|contents/.test(getComputedStyle(block).display)) block = block.parentElement;
  return (block ?? range).getBoundingClientRect();
}

function open({ entryId, claimId }: Mark): void {
  // It fails only once the extension has been removed or updated.
  askWorker("openCard", entryId, claimId).catch(() => paint([]));
}
