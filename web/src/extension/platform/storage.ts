// What the extension keeps, all of it in this browser. Only the worker writes entries.

import type { Server } from "../gateway/client";
import type { Entry } from "../model/entry";
import { FORMAT, upgraded } from "../model/upgrade";

export const ENTRY = "entry:";

export interface Settings extends Server {
  /** Null for the server's default. */
  model: string | null;
}

/** The entry, and perhaps the claim, that a tab's panel should bring into view. */
export interface Focus {
  tabId: number | null;
  entryId: string;
  claimId: string | null;
  at: number;
}

export const DEFAULTS: Settings = { address: "http://127.0.0.1:8765", token: "", model: null };

export async function loadSettings(): Promise<Settings> {
  const { settings } = await chrome.storage.local.get<{ settings?: Settings }>("settings");
  return { ...DEFAULTS, ...settings };
}

export async function saveSettings(changes: Partial<Settings>): Promise<void> {
  await chrome.storage.local.set({ settings: { ...(await loadSettings()), ...changes } });
}

export async function loadEntries(): Promise<Map<string, Entry>> {
  const stored = await chrome.storage.local.get<Record<string, unknown>>(null);
  const entries = Object.entries(stored).flatMap(([key, entry]) => (key.startsWith(ENTRY) ? [entry as Entry] : []));
  return new Map(entries.map((entry) => [entry.id, stored.format === FORMAT ? entry : upgraded(entry)]));
}

/** Stores the history in today's format, once. Without its cursor, each check is then fetched afresh. */
export async function upgradeEntries(): Promise<void> {
  const { format } = await chrome.storage.local.get<{ format?: number }>("format");
  const entries = format === FORMAT ? [] : [...(await loadEntries()).values()];
  if (entries.length === 0) return;
  await chrome.storage.local.remove("place");
  await saveEntries(entries);
}

export const saveEntries = (entries: Entry[]) =>
  chrome.storage.local.set({
    format: FORMAT,
    ...Object.fromEntries(entries.map((entry) => [ENTRY + entry.id, entry])),
  });

export const setFocus = (focus: Omit<Focus, "at">) =>
  chrome.storage.session.set({ focus: { ...focus, at: Date.now() } });

/** Have each panel read its page afresh. */
export const lookAgain = () => chrome.storage.session.set({ look: Date.now() });
