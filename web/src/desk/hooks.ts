// Loading, acting and finding one's way, as values that redraw a page when they change.

import { useEffect, useRef, useState } from "preact/hooks";
import type { StreamEvent } from "../shared/types";
import { address, call, type Given, news, type Reply, type Route } from "./api";

const TICK_MS = 500;
const REMEMBERED = 40;
/** The last answers, so that Back shows a page at once, at the place where it was left. */
const answers = new Map<string, unknown>();

export function useNews<Detail>(type: string, listener: (detail: Detail) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => {
    const hear = (event: Event) => latest.current((event as CustomEvent<Detail>).detail);
    news.addEventListener(type, hear);
    return () => news.removeEventListener(type, hear);
  }, [type]);
}

export interface Freshness {
  /** Whether an event of the stream calls for loading again. */
  after?: (event: StreamEvent) => boolean;
  /** It is loaded at least this often, and after an event no oftener than `rest`. */
  seconds?: number;
  rest?: number;
  /** While this is true, what is shown must not move. */
  isHeld?: () => boolean;
}

export interface Loading<Data> {
  data: Data | undefined;
  error: Error | undefined;
  reload: () => Promise<void>;
}

export const onVerdicts: Freshness = { after: (event) => event.type === "verdict" || event.type === "report", rest: 2 };

export function useLoad<P extends Route<"get">>(route: P, given?: Given<P, "get">, freshness: Freshness = {}): Loading<Reply<P, "get">> {
  const url = address(route, given);
  const [state, setState] = useState<{ url: string; data?: unknown; error?: Error }>({ url });
  const pace = useRef({ isDue: false, began: 0, asked: 0, inHand: 0, freshness });
  pace.current.freshness = freshness;

  const reload = async () => {
    const mine = ++pace.current.asked;
    Object.assign(pace.current, { isDue: false, began: Date.now(), inHand: pace.current.inHand + 1 });
    try {
      const data = await call("get", route, given);
      answers.delete(url);
      answers.set(url, data);
      if (answers.size > REMEMBERED) answers.delete(answers.keys().next().value ?? "");
      if (mine === pace.current.asked) setState({ url, data });
    } catch (error) {
      // What cannot be reached is kept on show. What is refused or gone is not.
      const { status } = error as { status?: number | null };
      if (status && status < 500) answers.delete(url);
      else pace.current.isDue = true;
      if (mine === pace.current.asked) setState({ url, data: answers.get(url), error: error as Error });
    } finally {
      pace.current.inHand--;
    }
  };
  useNews<StreamEvent>("event", (event) => (pace.current.isDue ||= freshness.after?.(event) ?? false));
  useNews<boolean>("connection", (isOpen) => (pace.current.isDue ||= isOpen));
  useEffect(() => {
    void reload();
    const timer = setInterval(() => {
      const { isDue, began, inHand, freshness: { seconds = 30, rest = 0.5, isHeld } } = pace.current;
      const waited = (Date.now() - began) / 1000;
      if (!inHand && !document.hidden && waited >= (isDue ? rest : seconds) && !isHeld?.()) void reload();
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [url]);
  const { data, error } = state.url === url ? state : { data: undefined, error: undefined };
  return { data: (data ?? answers.get(url)) as Reply<P, "get"> | undefined, error, reload };
}

export interface Action {
  /** Does nothing while an earlier one is under way. What the action returns is then told. */
  run: (action: () => Promise<string | void>) => Promise<void>;
  isBusy: boolean;
  told?: string;
  problem?: string;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const isBusy = useRef(false);
  const run: Action["run"] = async (action) => {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ isBusy: true });
    try {
      setState({ isBusy: false, told: (await action()) ?? undefined });
    } catch (error) {
      setState({ isBusy: false, problem: (error as Error).message });
    }
    isBusy.current = false;
  };
  return { ...state, run };
}

export interface Place {
  parts: string[];
  query: URLSearchParams;
}

export function placeOf(hash: string): Place {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  const decoded = (part: string) => new URLSearchParams(`part=${part.replaceAll("+", "%2B")}`).get("part") ?? "";
  return { parts: path.split("/").map(decoded), query: new URLSearchParams(query) };
}

export const link = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** This page's address with some of its query changed. Any change leads back to the first page. */
export function withQuery(changes: Record<string, string | number | null>): string {
  const { parts, query } = placeOf(location.hash);
  query.delete("offset");
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  return link(...parts) + (query.size > 0 ? `?${query}` : "");
}

export const go = (hash: string) => void (location.hash = hash);

export const offsetIn = (query: URLSearchParams) => Math.max(0, Number(query.get("offset")) || 0);
