// What the extension keeps, all of it in this browser. Only the worker writes entries.

import type { Server } from "../gateway/client";
import type { Entry } from "../model/entry";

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
  const stored = Object.entries(await chrome.storage.local.get<Record<string, Entry>>(null));
  return new Map(stored.filter(([key]) => key.startsWith(ENTRY)).map(([, entry]) => [entry.id, entry]));
}

export const setFocus = (focus: Omit<Focus, "at">) => chrome.storage.session.set({ focus: { ...focus, at: Date.now() } });

/** Have each panel read its page afresh. */
export const lookAgain = () => chrome.storage.session.set({ look: Date.now() });
