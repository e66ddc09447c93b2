// Signing in and up: by password, with Google, or with a token.

import { get, send, useToken } from "./api.js";
import { field, form, h } from "./dom.js";

const GOOGLE = "https://accounts.google.com/o/oauth2/v2/auth";

export const password = (autocomplete) => h("input", { type: "password", required: true, autocomplete });

const enter = async (path, body) => useToken((await send("POST", path, body)).token);

export async function signInPage() {
  const ways = await get("auth");
  const token = h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
  return [
    h("h1", "Sign in"),
    sessionStorage.getItem("token") && h("p.problem", "Your sign-in has ended, or the token was refused."),
    h(
      "div.narrow",
      credentials("auth/login", "current-password", "Sign in"),
      ways.google_client_id && h("p", h("button", { onclick: () => goToGoogle(ways.google_client_id) }, "Sign in with Google")),
      ways.signup && h("details", h("summary", "Make an account"), credentials("auth/signup", "new-password", "Sign up")),
      h("details", h("summary", "Use a token or an API key"), form(field("Token", token), "Use it", () => useToken(token.value))),
    ),
  ];
}

function credentials(path, kind, verb) {
  const name = h("input", { required: true, autocomplete: "name" });
  const [email, secret] = [h("input", { type: "email", required: true, autocomplete: "username" }), password(kind)];
  const controls = [kind === "new-password" && field("Name", name, "whole"), field("Email", email, "whole"), field("Password", secret, "whole")];
  return form(controls, verb, () => enter(path, { name: name.value, email: email.value, password: secret.value }));
}

/** By redirect, so that the desk runs none of Google's scripts. */
function goToGoogle(client_id) {
  const nonce = crypto.randomUUID();
  sessionStorage.setItem("nonce", nonce);
  const redirect_uri = location.origin + location.pathname;
  const query = { client_id, redirect_uri, nonce, response_type: "id_token", scope: "openid email profile" };
  location.assign(`${GOOGLE}?${new URLSearchParams(query)}`);
}

/** Does nothing unless Google has just sent the browser back. */
export async function returnFromGoogle() {
  const reply = new URLSearchParams(location.hash.slice(1));
  if (!reply.has("id_token") && !reply.has("error")) return;
  history.replaceState(null, "", "#/");
  const nonce = sessionStorage.getItem("nonce");
  sessionStorage.removeItem("nonce");
  if (nonce && reply.has("id_token")) await enter("auth/google", { id_token: reply.get("id_token"), nonce });
}
