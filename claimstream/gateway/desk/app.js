// Shows the page that the address names.

import { activityPage } from "./activity.js";
import { connect, NeedsToken, stream } from "./api.js";
import { checkPage } from "./check.js";
import { claimPage } from "./claim.js";
import { field, fill, form, h } from "./dom.js";
import { feedsPage } from "./feeds.js";
import { queuePage } from "./queue.js";
import { searchPage } from "./search.js";
import { sourcesPage } from "./sources.js";
import { watchlistsPage } from "./watchlists.js";

// Each takes the rest of the address, and a signal that aborts when the editor leaves it.
const PAGES = new Map([
  ["", checkPage],
  ["queue", queuePage],
  ["claims", claimPage],
  ["search", searchPage],
  ["watchlists", watchlistsPage],
  ["feeds", feedsPage],
  ["sources", sourcesPage],
  ["activity", activityPage],
]);

const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, name = "", rest = ""] = location.hash.split("/");
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  let content;
  try {
    if (!PAGES.has(name)) throw new Error("There is no such page.");
    content = await PAGES.get(name)(decodeURIComponent(rest), signal);
  } catch (error) {
    content = error instanceof NeedsToken ? signIn() : [h("h1", "This page cannot be shown"), h("p.problem", error.message)];
  }
  if (signal.aborted) return;
  fill(main, content).focus({ preventScroll: true });
  scrollTo(0, 0);
  document.title = `${main.querySelector("h1").textContent} · claimstream`;
}

function signIn() {
  const token = h("input", { type: "password", required: true, pattern: "[ -~]+" });
  const save = () => {
    sessionStorage.setItem("token", token.value);
    return show();
  };
  const refused = sessionStorage.getItem("token") && h("p.problem", "That token was refused.");
  return [h("h1", "Sign in"), form(field("Token", token), "Sign in", save), refused];
}

stream.addEventListener("connection", ({ detail: open }) => {
  fill(document.querySelector("#connection"), open ? "Live" : "Offline").className = open ? "ok" : "problem";
});
addEventListener("hashchange", show);
connect();
show();
