// The entries, in memory and in storage. The worker can be stopped at any time, so each change is saved.

import { isSamePair } from "../model/cache";
import { type Entry, isActive, newestFirst } from "../model/entry";
import { ENTRY, loadEntries, saveEntries, upgradeEntries } from "../platform/storage";

const MOST_ENTRIES = 500;

export const entries = upgradeEntries().then(loadEntries);

/** Tells of each entry that is added, changed or removed. */
export const listeners: ((entry: Entry) => void)[] = [];

/** The map changes at once, so that a request made a moment later sees it. */
export async function put(all: Map<string, Entry>, entry: Entry): Promise<void> {
  all.set(entry.id, entry);
  await saveEntries([entry]);
  for (const listener of listeners) listener(entry);
}

/** An entry that has been forgotten meanwhile stays so. */
export async function update(id: string, change: (entry: Entry) => Entry): Promise<Entry | undefined> {
  const all = await entries;
  const old = all.get(id);
  const entry = old && change(old);
  if (!entry || entry === old) return entry;
  await put(all, entry);
  if (entry.state === "done" && old.state !== "done") await forget(outdatedBy(entry, newestFirst(all.values())));
  return entry;
}

export async function forget(gone: Entry[]): Promise<void> {
  const all = await entries;
  for (const entry of gone) all.delete(entry.id);
  await chrome.storage.local.remove(gone.map((entry) => ENTRY + entry.id));
  for (const entry of gone) for (const listener of listeners) listener(entry);
}

function outdatedBy(entry: Entry, all: Entry[]): Entry[] {
  const replaced = (one: Entry) => one.askedAt < entry.askedAt && isSamePair(one, entry);
  return all.filter((one, place) => (replaced(one) || place >= MOST_ENTRIES) && !isActive(one) && !one.cancelOwed);
}
