// One's own account and keys, and for an admin, everyone's.

import { get, isAtLeast, me, send, useToken } from "./api.js";
import { attempt, cards, choice, day, dotted, field, fill, form, h } from "./dom.js";
import { password, signInPage } from "./signin.js";

export async function accountPage() {
  if (me.role === "anonymous") return signInPage();
  const { user, quota } = me;
  const limits = Object.entries(quota ?? {}).filter(([, most]) => most);
  return [
    h("h1", "Account"),
    user ? h("p", `${user.name} · ${user.email}`) : h("p", "You are the operator, who needs no account."),
    dotted(me.role, ...limits.map(([window, most]) => `${most.toLocaleString()} checks a ${window}`)),
    h("p.faint", isAtLeast("editor") ? "The whole desk sees your checks." : "Only you see your checks, unless you dispute one."),
    sessionStorage.getItem("token") && h("button", { onclick: () => useToken(null) }, "Sign out"),
    user && [await keys(), changePassword(), leave()],
    isAtLeast("admin") && (await users()),
  ];
}

async function keys() {
  const [list, output, name] = [h("div"), h("output"), h("input", { required: true })];
  const load = async () => fill(list, cards((await get("auth/keys")).map(entry), "No keys."));
  const revoke = (key) => attempt(output, () => send("DELETE", `auth/keys/${key.id}`).then(load).then(() => null));
  const entry = (key) =>
    h("li.card.source", h("div", h("span.claim", key.name), dotted(day(key.created_at))), h("button", { onclick: () => revoke(key) }, "Revoke"));
  const add = async () => {
    const { key } = await send("POST", "auth/keys", { name: name.value });
    await load();
    return ["Copy it now. It is shown only this once: ", h("code", key)];
  };
  await load();
  return [h("h2", "API keys"), form(field("What the key is for", name), "Make a key", add), list, output];
}

function changePassword() {
  const [old, fresh] = [password("current-password"), password("new-password")];
  const save = async () => useToken((await send("POST", "auth/password", { password: old.value, new_password: fresh.value })).token);
  return [h("h2", "Password"), form([field("Current password", old), field("New password", fresh)], "Change it", save)];
}

function leave() {
  const sure = h("input", { type: "checkbox", required: true });
  const remove = () => send("DELETE", "auth/me").then(() => useToken(null));
  const controls = h("div.source", h("label", sure, "Delete my account, keys and private checks for good"));
  return [h("h2", "Leave"), form(controls, "Delete my account", remove)];
}

async function users() {
  const entry = (user) => {
    const output = h("output");
    const onchange = () => attempt(output, () => send("PUT", `users/${user.id}`, { role: role.value, tier: tier.value }).then(() => "Saved."));
    const role = choice(["reader", "editor", "admin"], user.role, { onchange, ariaLabel: `Role of ${user.email}` });
    const tier = choice([...new Set(["free", "pro", "enterprise", user.tier])], user.tier, { onchange, ariaLabel: `Tier of ${user.email}` });
    return h("li.card.source", h("div", h("span.claim", user.name), dotted(user.email)), output, role, tier);
  };
  return [h("h2", "Users"), cards((await get("users")).map(entry), "There are no accounts, and on this machine no one needs one.")];
}
