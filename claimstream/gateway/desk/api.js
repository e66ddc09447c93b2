// The gateway's routes and its stream.

import { h } from "./dom.js";

export class NeedsToken extends Error {}

const token = () => sessionStorage.getItem("token");

async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(`v1/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("claimstream cannot be reached.");
  });
  if (response.status === 401) throw new NeedsToken("The token is missing or wrong.");
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status}.`);
}

export async function send(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const get = (path) => send("GET", path);

/** A plain link could not carry the token. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Dispatches each event under its type, and "connection" whenever that opens or closes. */
export const stream = new EventTarget();

export function connect(cursor = null) {
  const socket = new WebSocket(new URL("v1/stream", location.href.replace(/^http/, "ws")));
  const tell = (type, detail) => stream.dispatchEvent(new CustomEvent(type, { detail }));
  socket.onopen = () => socket.send(JSON.stringify({ type: "subscribe", cursor, token: token() }));
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    cursor = event.cursor;
    if (event.type === "subscribed") tell("connection", true);
    tell(event.type, event);
  };
  socket.onclose = () => {
    tell("connection", false);
    setTimeout(() => connect(cursor), 2000);
  };
}

/** Calls back now, and then soon after each verdict, until the signal aborts. */
export async function keepFresh(signal, load, seconds = 30) {
  let due = false;
  let last = Date.now();
  stream.addEventListener("verdict", () => (due = true), { signal });
  await load();
  const tick = async () => {
    if (signal.aborted) return;
    // Redrawing would take the keyboard's place, or a selection, away.
    const busy = document.activeElement.closest(".cards") || !getSelection().isCollapsed;
    if (!busy && (due || Date.now() - last > seconds * 1000)) {
      [due, last] = [false, Date.now()];
      await load().catch(() => (due = true));
    }
    setTimeout(tick, 1000);
  };
  setTimeout(tick, 1000);
}
