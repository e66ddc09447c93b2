// Starting, repeating, cancelling and disputing checks.

import type { CheckRequest } from "../../shared/types";
import * as gateway from "../gateway/client";
import { newEntry, type Question } from "../model/asking";
import { reusable } from "../model/cache";
import { type Anchor, type Article, type Entry, isActive } from "../model/entry";
import { cancelled, failed } from "../model/progress";
import { type Focus, loadSettings, lookAgain, setFocus } from "../platform/storage";
import { enter, keyOf } from "../platform/tabs";
import { connect, disconnect } from "./following";
import { entries, forget, put, update } from "./history";
import { inTurn, sync } from "./syncing";

export async function checkArticle(
  tabId: number,
  again: boolean,
  kind: "article" | "links" = "article",
): Promise<void> {
  await ask({ kind, ...(await articleIn(tabId)) }, tabId, again);
}

export async function compareTabs(tabId: number, otherId: number): Promise<void> {
  await ask({ kind: "links", ...(await articleIn(tabId)), other: await articleIn(otherId) }, tabId, true);
}

async function articleIn(tabId: number): Promise<{ url: string; article: Article }> {
  const page = await enter(tabId);
  const url = keyOf((await chrome.tabs.get(tabId)).url);
  const article = await page("readArticle");
  await lookAgain();
  if (!url || !article) throw new Error("No article was found here. Select a claim instead.");
  return { url, article };
}

export function checkSelection(tab: chrome.tabs.Tab, selection: Anchor): Promise<void> {
  return ask({ kind: "selection", url: keyOf(tab.url), title: tab.title ?? "", selection }, tab.id ?? null);
}

export async function checkImage(tab: chrome.tabs.Tab, tabId: number, source: string): Promise<void> {
  const inline = /^data:[^,]*;base64,(.*)/.exec(source)?.[1] ?? null;
  const pixels = await enter(tabId).then(
    (page) => page("readImage", source),
    () => null,
  );
  await ask({ kind: "image", url: keyOf(tab.url), source, pixels: pixels ?? inline }, tabId);
}

export async function ask(question: Question, tabId: number | null, again = false): Promise<void> {
  const { address, model } = await loadSettings();
  const all = await entries;
  const asked = newEntry(question, address, model, crypto.randomUUID(), Date.now());
  const earlier = reusable(all.values(), asked, "article" in question ? question.article : null, again);
  if (!earlier) await start(all, asked);
  await setFocus({ tabId, entryId: (earlier ?? asked).id, claimId: null });
}

/** Ask again what failed or was cancelled, with the model that is chosen now. */
export async function retry(id: string): Promise<void> {
  const { address, model } = await loadSettings();
  const all = await entries;
  const old = all.get(id);
  if (!old?.request || isActive(old)) return;
  // One that was never answered keeps its key, since the server may have taken it all the same.
  const unanswered = old.state === "failed" && !old.checkId && old.model === model && old.server === address;
  await askAgain({
    ...old,
    id: unanswered ? id : crypto.randomUUID(),
    server: address,
    model,
    request: { ...old.request, model },
  });
  // In turn, so that a request still in flight has come back, and is known to need cancelling.
  if (!unanswered) void inTurn(() => forget([...all.values()].filter((one) => one.id === id && !one.cancelOwed)));
}

/** Ask again, with live search, what has been checked without. The new entry replaces the old once it is done. */
export async function search(id: string, request: CheckRequest): Promise<void> {
  const old = (await entries).get(id);
  if (old)
    await askAgain({
      ...old,
      id: crypto.randomUUID(),
      request,
      claims: [],
      sentences: [],
      summary: null,
      revised: false,
    });
}

async function askAgain(entry: Entry): Promise<void> {
  const fresh = { checkId: null, cancelOwed: false, stage: null, step: null, error: null, attempts: [] };
  await start(await entries, { ...entry, ...fresh, state: "sending", askedAt: Date.now() });
  const { focus } = await chrome.storage.session.get<{ focus?: Focus }>("focus");
  await setFocus({ tabId: focus?.tabId ?? null, entryId: entry.id, claimId: null });
}

export async function cancel(id: string): Promise<void> {
  await update(id, cancelled);
  await push(id);
}

export async function dispute(id: string, claimId: string, note: string): Promise<void> {
  const server = await loadSettings();
  if ((await entries).get(id)?.server !== server.address) throw new Error("Another server gave this verdict.");
  await gateway.dispute(server, claimId, note);
  await update(id, (one) => ({ ...one, disputed: [...one.disputed, claimId] }));
}

/** End the checks that are under way on any server but this. */
export async function leaveOtherServers(address: string): Promise<void> {
  for (const { id, server } of [...(await entries).values()]) {
    if (server !== address) await update(id, (one) => failed(one, "the server’s address was changed"));
  }
}

async function start(all: Map<string, Entry>, entry: Entry): Promise<void> {
  await put(all, entry);
  void push(entry.id);
}

async function push(id: string): Promise<void> {
  const server = await loadSettings();
  if ((await entries).get(id)?.server !== server.address) return;
  // If this fails, subscribing afresh takes up whatever is still owed.
  await inTurn(() => sync(server, id)).catch(() => disconnect("offline"));
  await connect();
}
