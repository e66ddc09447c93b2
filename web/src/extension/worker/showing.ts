// Keeps each open page, and the toolbar's badge, in step with the history.

import { shownOn, stillApplies } from "../model/cache";
import type { Entry } from "../model/entry";
import { type Badge, badgeOf, marksOf } from "../model/marks";
import { count } from "../../shared/wording";
import { askTab } from "../platform/messages";
import { covers, loadSites } from "../platform/sites";
import { loadSettings } from "../platform/storage";
import { enter, keyOf } from "../platform/tabs";
import { entries } from "./history";

const BLUE = "#2456c9";

const showing = new Map<number, Promise<void>>();

/** A tab's updates run in order, so that an older one never lands last. */
export function showTab(tabId: number): Promise<void> {
  // The tab may have closed, or gone where there is no access.
  const next = (showing.get(tabId) ?? Promise.resolve()).then(() => show(tabId)).catch(() => undefined);
  showing.set(tabId, next);
  return next.finally(() => showing.get(tabId) === next && showing.delete(tabId));
}

/** The tabs at an address, or else all that can be seen. */
export async function showTabs(url?: string | null): Promise<void> {
  const revised = [...(await entries).values()].filter((entry) => entry.revised).length;
  const title = `${count(revised, "check")} revised`;
  await setBadge(undefined, revised ? { text: `↻${revised}`, colour: BLUE, title } : null);
  const tabs = (await chrome.tabs.query({})).filter((tab) => url === undefined || (url && keyOf(tab.url) === url));
  await Promise.all(tabs.flatMap((tab) => (tab.id === undefined ? [] : showTab(tab.id))));
}

async function show(tabId: number): Promise<void> {
  const url = keyOf((await chrome.tabs.get(tabId)).url);
  const shown = url ? shownOn((await entries).values(), url, await loadSettings()) : [];
  const tooltip = url !== null && covers(await loadSites(), url);
  if (shown.length === 0) await setBadge(tabId, null);
  // A page with nothing to show is not entered, though one that was is cleared.
  const page = shown.length > 0 || tooltip ? await enter(tabId) : askTab(tabId);
  await page("setTooltip", tooltip);
  await page("paint", shown.flatMap(marksOf));
  const checked = shown.find((entry) => entry.kind === "article");
  const applies = async (entry: Entry) => {
    const article = await page("readArticle");
    return article !== null && stillApplies(entry, article);
  };
  await setBadge(tabId, checked && (checked.state !== "done" || (await applies(checked))) ? badgeOf(checked) : null);
}

async function setBadge(tabId: number | undefined, badge: Badge | null): Promise<void> {
  // Null makes a tab show the badge that all tabs share.
  const none = (tabId === undefined ? "" : null) as string;
  await chrome.action.setBadgeText({ tabId, text: badge?.text ?? none });
  await chrome.action.setBadgeBackgroundColor({ tabId, color: badge?.colour ?? BLUE });
  await chrome.action.setTitle({ tabId, title: badge ? `claimstream: ${badge.title}` : "claimstream" });
}
