// The gateway's routes and its stream.

import { h } from "./dom.js";

export class NeedsToken extends Error {}

const token = () => sessionStorage.getItem("token");

async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(path.startsWith("auth") ? path : `v1/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("claimstream cannot be reached.");
  });
  if (response.ok) return response;
  const { detail = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new (response.status === 401 ? NeedsToken : Error)(`${detail[0].toUpperCase()}${detail.slice(1)}.`);
}

export async function send(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const get = (path) => send("GET", path);

/** The page is loaded afresh, so that nothing of the last person stays on it or on its stream. */
export function useToken(value) {
  if (value) sessionStorage.setItem("token", value);
  else sessionStorage.removeItem("token");
  if (location.hash === "#/account") history.replaceState(null, "", "#/");
  location.reload();
}

const ROLES = ["anonymous", "reader", "editor", "admin"];

/** Filled in when the desk starts. The role is null for someone who must sign in. */
export const me = { role: null, user: null, quota: null };

export const isAtLeast = (role) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);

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
