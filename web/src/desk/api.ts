// The gateway's routes, typed from its own description, and its stream.

import type { paths } from "../shared/schema";
import type { StreamEvent, Subscribe } from "../shared/types";
import { asSentence } from "../shared/wording";

type Method = "get" | "post" | "put" | "delete";
export type Route<M extends Method> = { [P in keyof paths]: paths[P][M] extends object ? P : never }[keyof paths];
type Json<Response> = Response extends { content: { "application/json": infer Body } } ? Body : null;
type Success<Responses> = Json<Responses[Extract<keyof Responses, 200 | 201 | 202 | 204>]>;
export type Reply<P extends keyof paths, M extends Method> = paths[P][M] extends { responses: infer All }
  ? Success<All>
  : never;
export type Given<P extends keyof paths, M extends Method> = paths[P][M] extends {
  parameters: { path?: infer Path; query?: infer Query };
}
  ? {
      path?: Path;
      query?: Query;
      body?: paths[P][M] extends { requestBody?: infer Body } ? Json<NonNullable<Body>> | FormData : never;
    }
  : never;

const RECONNECT_MS = 2000;

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number | null,
  ) {
    super(message);
  }
}

/** Dispatches "event" for each of the stream's, "connection" as it opens or closes, and "signed-out". */
export const news = new EventTarget();
const tell = (type: string, detail?: unknown) => news.dispatchEvent(new CustomEvent(type, { detail }));

export const token = () => localStorage.getItem("token");

/** The page is loaded afresh, so that nothing of the last person stays on it or on its stream. */
export function switchTo(value: string | null, notice?: string): void {
  if (value) localStorage.setItem("token", value);
  else localStorage.removeItem("token");
  if (notice) sessionStorage.setItem("notice", notice);
  else if (location.hash === "#/account") history.replaceState(null, "", "#/");
  location.reload();
}

export function address(route: string, { path, query }: { path?: unknown; query?: unknown } = {}): string {
  const parts = (path ?? {}) as Record<string, string>;
  const filled = route.slice(1).replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(parts[name] ?? ""));
  const given = Object.entries((query ?? {}) as Record<string, string | null>).filter(
    ([, value]) => value != null && value !== "",
  );
  return given.length > 0 ? `${filled}?${new URLSearchParams(given as string[][])}` : filled;
}

async function request(method: Method, url: string, body?: unknown): Promise<Response> {
  const headers = new Headers(body instanceof FormData ? {} : { "Content-Type": "application/json" });
  if (token()) headers.set("Authorization", `Bearer ${token()}`);
  const sent = { method: method.toUpperCase(), headers, body: body instanceof FormData ? body : JSON.stringify(body) };
  const response = await fetch(url, sent).catch(() => {
    throw new Refusal("claimstream cannot be reached.", null);
  });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  // A wrong password is a 401 too, and ends no sign-in.
  if (response.status === 401 && /token/.test(detail ?? "") && url !== "auth/google") tell("signed-out");
  throw new Refusal(asSentence(detail ?? `the server answered ${response.status}`), response.status);
}

export async function call<M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  given?: Given<P, M>,
): Promise<Reply<P, M>> {
  const { body, ...where } = (given ?? {}) as { path?: unknown; query?: unknown; body?: unknown };
  const response = await request(method, address(route, where), body);
  return (response.status === 204 ? null : await response.json()) as Reply<P, M>;
}

export function save(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A plain link could not carry the token. */
export const download = async (url: string, name: string) => save(await (await request("get", url)).blob(), name);

/** It keeps no cursor: after a gap, each page loads what it shows again. */
export function connect(): void {
  const socket = new WebSocket(new URL("v1/stream", location.href.replace(/^http/, "ws")));
  socket.onopen = () =>
    socket.send(JSON.stringify({ type: "subscribe", cursor: null, token: token() } satisfies Subscribe));
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const event = JSON.parse(data) as StreamEvent;
    if (event.type === "subscribed") tell("connection", true);
    else tell("event", event);
  };
  socket.onclose = () => {
    tell("connection", false);
    setTimeout(connect, RECONNECT_MS);
  };
}
