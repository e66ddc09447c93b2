// The one element that is added to a page. All else is in its shadow tree, which the page cannot read.

import css from "./overlay.css";

let root: ShadowRoot | undefined;

export function overlay(): ShadowRoot {
  if (!root) {
    root = document.createElement("claimstream-overlay").attachShadow({ mode: "closed" });
    root.append(element("style", "", css));
  }
  // Outside the body, which is all that a framework redraws.
  if (!root.host.isConnected) document.documentElement.append(root.host);
  return root;
}

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Put an element of the overlay at a point of the window. */
export function place(item: HTMLElement, x: number, y: number): void {
  const origin = overlay().host.getBoundingClientRect();
  item.style.translate = `${x - origin.left}px ${y - origin.top}px`;
}

/** Only for the reader's own click, and not one that the page's script makes. */
export function onClick(target: EventTarget, action: (event: MouseEvent) => void): void {
  target.addEventListener("click", (event) => event.isTrusted && action(event as MouseEvent));
}
