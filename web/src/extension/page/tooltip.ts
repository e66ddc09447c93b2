// A small button beside the selection, on sites where the reader has turned it on.

import { askWorker } from "../platform/messages";
import { element, onClick, overlay, place } from "./overlay";
import { readSelection } from "./text";

const LEAST_WORDS = 3;

const button = element("button", "tooltip", "Check");
button.ariaLabel = "Check the selection with claimstream";
// Pressing a button would otherwise clear the selection.
button.addEventListener("mousedown", (event) => event.preventDefault());
onClick(button, () => {
  const selection = readSelection();
  button.remove();
  if (selection) askWorker("checkSelection", selection).catch(() => setTooltip(false));
});

export function setTooltip(on: boolean): void {
  for (const type of ["mouseup", "keyup"]) {
    if (on) document.addEventListener(type, follow);
    else document.removeEventListener(type, follow);
  }
  if (!on) button.remove();
}

function follow({ target }: Event): void {
  if ((target as Element).localName === "claimstream-overlay") return;
  // A click inside a selection clears it only after this event.
  setTimeout(() => {
    const selection = getSelection();
    const words = selection?.toString().trim().split(/\s+/).length ?? 0;
    const editing = document.activeElement?.matches(":read-write");
    const last = selection && words >= LEAST_WORDS && !editing && [...selection.getRangeAt(0).getClientRects()].at(-1);
    if (!last) return button.remove();
    overlay().append(button);
    place(button, Math.max(4, Math.min(last.right - 30, innerWidth - 100)), last.bottom + 6);
  });
}
