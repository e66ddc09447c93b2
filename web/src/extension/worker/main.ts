// The background worker. Listeners are added at once, since each may be what woke it.

import { isActive } from "../model/entry";
import { answer, type Handlers, type PageRequests, type PanelRequests } from "../platform/messages";
import { DEFAULTS, lookAgain, type Settings, setFocus } from "../platform/storage";
import { enter, openPanel } from "../platform/tabs";
import {
  ask,
  cancel,
  checkArticle,
  checkImage,
  checkSelection,
  compareTabs,
  dispute,
  leaveOtherServers,
  retry,
  search,
} from "./checking";
import { connect, connectIfNeeded, disconnect } from "./following";
import { entries, forget, listeners, update } from "./history";
import { showTab, showTabs } from "./showing";
import { inTurn } from "./syncing";

type Tab = chrome.tabs.Tab;

const forPanel: Handlers<PanelRequests> = {
  connect,
  checkArticle,
  compareTabs,
  checkTyped: (tabId, text) => ask({ kind: "typed", text }, tabId),
  retry,
  search,
  cancel,
  dispute,
  markSeen: async (id) => void (await update(id, (one) => ({ ...one, revised: false }))),
  forget: async (id) => forget([...(await entries).values()].filter((one) => one.id === id)),
  async forgetAll() {
    const all = [...(await entries).values()];
    await Promise.all(all.filter(isActive).map((one) => cancel(one.id)));
    await inTurn(() => forget(all));
    disconnect();
    await inTurn(() => chrome.storage.local.clear());
    await chrome.storage.session.clear();
  },
};

const forPage = (tab: Tab, tabId: number): Handlers<PageRequests> => ({
  checkSelection(selection) {
    openPanel(tab);
    return checkSelection(tab, selection);
  },
  openCard(entryId, claimId) {
    openPanel(tab);
    return setFocus({ tabId, entryId, claimId });
  },
  pageChanged: () => welcome(tabId),
});

answer(({ url, tab }) => {
  if (url?.startsWith(chrome.runtime.getURL(""))) return forPanel;
  return tab?.id === undefined ? {} : forPage(tab, tab.id);
});

/** The reader has let us see this tab, or it has changed, so its panel should look again. */
async function welcome(tabId: number): Promise<void> {
  await lookAgain();
  await showTab(tabId);
}

/** `given` is the browser's copy of a selection, which is all there is of one in a frame or a PDF. */
async function checkHere(tab: Tab | undefined, what: "selection" | "article" | "either", given?: string) {
  if (tab?.id === undefined) return;
  const tabId = tab.id;
  openPanel(tab);
  void welcome(tabId);
  const read =
    what === "article"
      ? null
      : await enter(tabId).then(
          (page) => page("readSelection"),
          () => null,
        );
  const isGiven = read !== "in a frame" && read?.words.replace(/\s/g, "") === given?.replace(/\s/g, "");
  const selection = given && !isGiven ? { words: given, before: "" } : read;
  if (selection === "in a frame") return;
  // The panel says why a page cannot be read.
  await (selection ? checkSelection(tab, selection) : checkArticle(tabId, false).catch(() => undefined));
}

chrome.action.onClicked.addListener((tab) => {
  openPanel(tab);
  if (tab.id !== undefined) void welcome(tab.id);
});
chrome.commands.onCommand.addListener((_, tab) => void checkHere(tab, "either"));
chrome.contextMenus.onClicked.addListener(({ menuItemId, selectionText, srcUrl }, tab) => {
  if (menuItemId !== "image") {
    void checkHere(tab, menuItemId === "article" ? "article" : "selection", selectionText);
  } else if (tab?.id !== undefined && srcUrl) {
    openPanel(tab);
    void welcome(tab.id);
    void checkImage(tab, tab.id, srcUrl);
  }
});
chrome.tabs.onUpdated.addListener((tabId, { status, url }) => {
  if (status === "complete" || url) void showTab(tabId);
});

chrome.storage.local.onChanged.addListener(({ settings, sites }) => {
  const [before, after] = [settings?.oldValue, settings?.newValue] as (Settings | undefined)[];
  if (before?.address !== after?.address || before?.token !== after?.token) {
    disconnect();
    void leaveOtherServers((after ?? DEFAULTS).address).then(connectIfNeeded);
  }
  if (settings ?? sites) void showTabs();
});

chrome.runtime.onInstalled.addListener(({ reason }) => {
  void chrome.contextMenus.removeAll().then(() => {
    chrome.contextMenus.create({ id: "selection", title: "Check “%s”", contexts: ["selection"] });
    chrome.contextMenus.create({ id: "article", title: "Check this article", contexts: ["page"] });
    chrome.contextMenus.create({ id: "image", title: "Check the words in this image", contexts: ["image"] });
  });
  if (reason === "install") void chrome.runtime.openOptionsPage();
});
chrome.runtime.onStartup.addListener(() => void showTabs());
chrome.alarms.onAlarm.addListener(() => void connectIfNeeded());

listeners.push((entry) => void showTabs(entry.url));
void chrome.alarms.create("connect", { periodInMinutes: 0.5 });
void connectIfNeeded();
