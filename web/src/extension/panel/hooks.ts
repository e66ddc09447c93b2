// The browser's state, as values that redraw the panel when they change.

import { useEffect, useState } from "preact/hooks";
import { listModels } from "../gateway/client";
import type { ModelChoice } from "../../shared/types";
import type { Article, Entry } from "../model/entry";
import { askWorker, type Connection } from "../platform/messages";
import { ENTRY, loadEntries, type Settings } from "../platform/storage";
import { enter, keyOf } from "../platform/tabs";

type Changes = Record<string, chrome.storage.StorageChange>;

const POLL_MS = 1500;
const LOCAL: ModelChoice = { id: "local", kind: "local", default: true, leaves_machine: false, tokens_today: 0 };

export interface Page {
  tabId: number | null;
  /** Null where the reader has given no access. */
  url: string | null;
  article: Article | null;
}

function listening<Listener>(
  event: Record<"addListener" | "removeListener", (listener: Listener) => void>,
  listener: Listener,
) {
  event.addListener(listener);
  return () => event.removeListener(listener);
}

/** Undefined until it is loaded, and null if it is not set. */
export function useStored<Value>(area: "local" | "session", key: string): Value | null | undefined {
  const [value, setValue] = useState<Value | null>();
  useEffect(() => {
    const load = async () => setValue((await chrome.storage[area].get<Record<string, Value>>(key))[key] ?? null);
    void load();
    return listening(chrome.storage[area].onChanged, (changes: Changes) => void (key in changes && load()));
  }, [area, key]);
  return value;
}

export function useEntries(): Entry[] {
  const [entries, setEntries] = useState<Entry[]>([]);
  useEffect(() => {
    const loaded = loadEntries();
    const apply = async (changes: Changes) => {
      const all = await loaded;
      for (const [key, { newValue }] of Object.entries(changes).filter(([key]) => key.startsWith(ENTRY))) {
        if (newValue) all.set(key.slice(ENTRY.length), newValue as Entry);
        else all.delete(key.slice(ENTRY.length));
      }
      setEntries([...all.values()]);
    };
    void apply({});
    return listening(chrome.storage.local.onChanged, (changes: Changes) => void apply(changes));
  }, []);
  return entries;
}

/** Asking also wakes a worker that was stopped. */
export function useConnection(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  useEffect(() => {
    const poll = () => askWorker("connect").then(setConnection, () => setConnection("connecting"));
    const timers = [setTimeout(() => void poll(), 200), setInterval(() => void poll(), POLL_MS)];
    void poll();
    return () => timers.forEach(clearInterval);
  }, []);
  return connection;
}

export function useModels({ address, token }: Settings, connection: Connection): ModelChoice[] {
  const [models, setModels] = useState([LOCAL]);
  useEffect(() => {
    if (connection === "live") listModels({ address, token }).then(setModels, () => setModels([LOCAL]));
  }, [address, token, connection]);
  return models;
}

/** The page in this window's active tab. It is read here, and sent nowhere. */
export function usePage(): Page | undefined {
  const [page, setPage] = useState<Page>();
  const look = useStored("session", "look");
  useEffect(() => {
    let latest = 0;
    const load = async () => {
      const mine = ++latest;
      const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
      const found = await read(tab);
      if (mine === latest) setPage(found);
    };
    void load();
    const stops = [
      listening(chrome.tabs.onActivated, () => void load()),
      listening(
        chrome.tabs.onUpdated,
        (_, { status, url }, tab) => void (tab.active && (status === "complete" || url) && load()),
      ),
    ];
    return () => {
      latest++;
      for (const stop of stops) stop();
    };
  }, [look]);
  return page;
}

async function read(tab: chrome.tabs.Tab | undefined): Promise<Page> {
  const [tabId, url] = [tab?.id ?? null, keyOf(tab?.url)];
  try {
    if (tabId !== null && url) return { tabId, url, article: await (await enter(tabId))("readArticle") };
  } catch {
    // Such as a PDF, or the browser's own store.
  }
  return { tabId, url: null, article: null };
}

/** Runs an action, and keeps the reason if it fails. */
export function useAction(): [(action: Promise<unknown>) => void, string | null] {
  const [problem, setProblem] = useState<string | null>(null);
  const run = (action: Promise<unknown>) => {
    setProblem(null);
    action.catch((error: Error) => setProblem(error.message));
  };
  return [run, problem];
}
