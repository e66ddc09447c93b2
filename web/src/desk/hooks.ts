// Loading, acting and finding one's way, as values that redraw a page when they change.

import { useEffect, useRef, useState } from "preact/hooks";
import type { StreamEvent } from "../shared/types";
import { address, call, type Given, news, type Reply, type Route } from "./api";

const TICK_MS = 500;
const AIMING_MS = 2000;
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

export function useLoad<P extends Route<"get">>(
  route: P,
  given?: Given<P, "get">,
  freshness: Freshness = {},
): Loading<Reply<P, "get">> {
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
      const {
        isDue,
        began,
        inHand,
        freshness: { seconds = 30, rest = 0.5, isHeld },
      } = pace.current;
      const waited = (Date.now() - began) / 1000;
      if (!inHand && !document.hidden && waited >= (isDue ? rest : seconds) && !isHeld?.()) void reload();
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [url]);
  const { data, error } = state.url === url ? state : { data: undefined, error: undefined };
  return { data: (data ?? answers.get(url)) as Reply<P, "get"> | undefined, error, reload };
}

export interface Action {
  /**
   * Runs the action after those under way, and then tells what it returns. `what` tells actions apart: one that is
   * the same as the last, while that is still under way, is a double press.
   */
  run: (action: () => Promise<string | void>, what?: string) => Promise<void>;
  isBusy: boolean;
  told?: string;
  problem?: string;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const batch = useRef<{ last: Promise<void>; what?: string; told: Set<string>; problems: Set<string> }>(undefined);
  const run: Action["run"] = (action, what = "") => {
    const current = (batch.current ??= { last: Promise.resolve(), told: new Set(), problems: new Set() });
    if (current.what === what) return current.last;
    const mine: Promise<void> = current.last
      .then(action)
      .then(
        (told) => told && current.told.add(told),
        (error: Error) => current.problems.add(error.message),
      )
      .then(() => {
        if (current.last !== mine) return;
        batch.current = undefined;
        setState({ isBusy: false, told: [...current.told].join("\n"), problem: [...current.problems].join("\n") });
      });
    Object.assign(current, { last: mine, what });
    setState({ isBusy: true });
    return mine;
  };
  return { ...state, run };
}

/** Changes that are shown as made until their actions end, when what is stored is shown again. */
export function usePending<Changes extends object>(
  acting: Action,
): [Partial<Changes>, (more: Partial<Changes>) => void] {
  const [changes, setChanges] = useState<Partial<Changes>>({});
  const pending = acting.isBusy ? changes : {};
  return [pending, (more) => setChanges({ ...pending, ...more })];
}

/** Saves each setting as it is changed. Only that one is sent, since someone else may have changed the rest. */
export function useSettings<Settings extends object>(put: (body: Partial<Settings>) => Promise<unknown>) {
  const acting = useAction();
  const [saving, show] = usePending<Settings>(acting);
  const save = (body: Partial<Settings>) => {
    show(body);
    void acting.run(() => put(body).then(() => "Saved."), JSON.stringify(body));
  };
  return { acting, saving, save };
}

let pointerMovedAt = 0;
addEventListener("pointermove", () => (pointerMovedAt = Date.now()));

/** Whether someone may be about to click one of these. Rows that moved would take the click to another. */
export const isAimingAt = (selector: string) =>
  Date.now() - pointerMovedAt < AIMING_MS && document.querySelector(`main :is(${selector}):hover`) !== null;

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
