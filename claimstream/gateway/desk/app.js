// Shows the page that the address names.

import { accountPage } from "./account.js";
import { activityPage } from "./activity.js";
import { connect, get, isAtLeast, me, NeedsToken, stream } from "./api.js";
import { checkPage } from "./check.js";
import { claimPage } from "./claim.js";
import { fill, h } from "./dom.js";
import { feedsPage } from "./feeds.js";
import { queuePage } from "./queue.js";
import { searchPage } from "./search.js";
import { returnFromGoogle, signInPage } from "./signin.js";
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
  ["account", accountPage],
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
    content = await (me.role ? PAGES.get(name) : signInPage)(decodeURIComponent(rest), signal);
  } catch (error) {
    content = error instanceof NeedsToken ? await signInPage() : failure(error);
  }
  if (signal.aborted) return;
  fill(main, content).focus({ preventScroll: true });
  scrollTo(0, 0);
  document.title = `${main.querySelector("h1").textContent} · claimstream`;
}

const failure = (error) => [h("h1", "This page cannot be shown"), h("p.problem", error.message)];

async function start() {
  await returnFromGoogle();
  try {
    Object.assign(me, await get("auth/me"));
  } catch (error) {
    if (!(error instanceof NeedsToken)) throw error;
  }
  for (const link of document.querySelectorAll("header nav a")) link.hidden = !isAtLeast(link.dataset.role);
  if (isAtLeast("reader")) connect();
  await show();
}

stream.addEventListener("connection", ({ detail: open }) => {
  fill(document.querySelector("#connection"), open ? "Live" : "Offline").className = open ? "ok" : "problem";
});
addEventListener("hashchange", show);
start().catch((error) => fill(main, failure(error)));
