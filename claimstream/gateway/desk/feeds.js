// Subscriptions, and how each is doing.

import { download, get, keepFresh, send } from "./api.js";
import { attempt, cards, count, dotted, field, fill, form, h, moment } from "./dom.js";
import { badge } from "./verdicts.js";

export async function feedsPage(_, signal) {
  const [list, output] = [h("div"), h("output")];
  const address = h("input", { required: true, inputMode: "url" });

  const entry = (feed) => {
    const onclick = () => attempt(output, () => send("DELETE", `feeds/${feed.id}`).then(load));
    return h(
      "li.card.entry",
      badge(feed.health),
      h(
        "div",
        h("span.claim", { dir: "auto" }, feed.title || "Untitled feed"),
        dotted(feed.url, feed.last_success_at ? `last read ${moment(feed.last_success_at)}` : "not read yet"),
        feed.error && h("p.problem", feed.error),
      ),
      h("button", { onclick, ariaLabel: `Remove ${feed.title || feed.url}` }, "Remove"),
    );
  };
  const load = async () => {
    const feeds = await get("feeds");
    const ailing = feeds.filter((feed) => feed.error);
    fill(
      list,
      h("h2", count(feeds.length, "feed"), ailing.length > 0 && `, ${ailing.length} in trouble`),
      cards([...ailing, ...feeds.filter((feed) => !feed.error)].map(entry), "Add a feed, and its articles will be read and checked."),
    );
  };
  const add = async () => {
    await send("POST", "feeds", { url: address.value.trim() });
    address.value = "";
    await load();
  };
  const addMany = async (path, body) => {
    const { added, failed } = await send("POST", path, body);
    await load();
    return [`Subscribed to ${count(added.length, "feed")}.`, failed.map((why) => h("p.problem", why))];
  };
  const file = h("input", { type: "file", accept: ".opml,.xml", hidden: true });
  file.onchange = async () => {
    await attempt(output, async () => addMany("feeds/import", { base64: await base64Of(file.files[0]) }));
    file.value = "";
  };
  await keepFresh(signal, load, 3);
  return [
    h("h1", "Feeds"),
    form(field("The address of a feed, or of a site", address), "Add feed", add),
    h(
      "p.row",
      file,
      h("button", { onclick: () => file.click() }, "Import OPML"),
      h("button", { onclick: () => attempt(output, () => download("feeds.opml", "feeds.opml")) }, "Export OPML"),
      h("button", { onclick: () => attempt(output, () => addMany("feeds/starter")) }, "Add the starter list"),
    ),
    output,
    list,
  ];
}

async function base64Of(file) {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
