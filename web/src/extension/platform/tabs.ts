// Reaching into a tab. That works only where the reader has asked, or has opted in.

import { pageKey } from "../model/cache";
import { askTab } from "./messages";

const NO_ACCESS = "claimstream may not read this page.";

/** Null where the browser hides it, as it does without access. */
export const keyOf = (url: string | undefined) => (url && /^(https?|file):/.test(url) ? pageKey(url) : null);

/** Put the script in the page if it is not there, and return the way to ask it. */
export async function enter(tabId: number): Promise<ReturnType<typeof askTab>> {
  const target = { tabId };
  try {
    const [present] = await chrome.scripting.executeScript({
      target,
      func: () => Reflect.get(globalThis, "claimstream") === true,
    });
    if (!present?.result) {
      await chrome.scripting.insertCSS({ target, files: ["highlights.css"] });
      await chrome.scripting.executeScript({ target, files: ["page.js"] });
    }
  } catch {
    throw new Error(NO_ACCESS);
  }
  return askTab(tabId);
}

/** Must be called before any await, while the reader's click still counts. */
export function openPanel(tab: chrome.tabs.Tab): void {
  const { sidebarAction } = chrome as { sidebarAction?: { open(): Promise<void> } };
  const opening = sidebarAction ? sidebarAction.open() : chrome.sidePanel.open({ windowId: tab.windowId });
  // Firefox refuses a click that was in the page. The mark there then shows the result.
  opening.catch(() => undefined);
}
