// Signing in and up: by password, with Google, or with a token.

import { Problem } from "../../shared/parts";
import { call, token, switchTo } from "../api";
import { useLoad } from "../hooks";
import { Field, type Fields, Form, Page } from "../parts";

const GOOGLE = "https://accounts.google.com/o/oauth2/v2/auth";

let refusalByGoogle: string | undefined;

export function SignInPage() {
  const ways = useLoad("/auth").data;
  const credentials = (field: Fields) => ({ email: field("email"), password: field("password") });
  const signIn = async (field: Fields) =>
    switchTo((await call("post", "/auth/login", { body: credentials(field) })).token);
  const signUp = async (field: Fields) =>
    switchTo((await call("post", "/auth/signup", { body: { ...credentials(field), name: field("name") } })).token);
  const google = ways?.google_client_id;
  return (
    <Page title="Sign in">
      <div class="card narrow">
        <Problem>
          {refusalByGoogle ??
            (token() &&
              "Your sign-in has ended, or the token was refused. Sign in again to go on from where you were.")}
        </Problem>
        <Form verb="Sign in" layout="stacked" action={signIn}>
          <Field label="Email" name="email" type="email" autocomplete="username" />
          <Field label="Password" name="password" type="password" autocomplete="current-password" />
        </Form>
        {google && <button onClick={() => goToGoogle(google)}>Sign in with Google</button>}
        {ways?.signup && (
          <details>
            <summary>Make an account</summary>
            <Form verb="Sign up" layout="stacked" action={signUp}>
              <NewAccountFields />
            </Form>
          </details>
        )}
        <details>
          <summary>Use a token or an API key</summary>
          <Form verb="Use it" action={(field) => Promise.resolve(switchTo(field("token")))}>
            <Field label="Token" name="token" type="password" pattern="[ -~]+" autocomplete="off" />
          </Form>
        </details>
      </div>
    </Page>
  );
}

export function NewAccountFields() {
  return (
    <>
      <Field label="Name" name="name" autocomplete="name" />
      <Field label="Email" name="email" type="email" autocomplete="username" />
      <Field label="Password, of 8 characters or more" name="password" type="password" autocomplete="new-password" />
    </>
  );
}

/** By redirect, so that the desk runs none of Google's scripts. */
function goToGoogle(client_id: string): void {
  const nonce = crypto.randomUUID();
  sessionStorage.setItem("nonce", nonce);
  const redirect_uri = location.origin + location.pathname;
  location.assign(
    `${GOOGLE}?${new URLSearchParams({ client_id, redirect_uri, nonce, response_type: "id_token", scope: "openid email profile" })}`,
  );
}

/** Does nothing unless Google has just sent the browser back. */
export async function returnFromGoogle(): Promise<void> {
  const reply = new URLSearchParams(location.hash.slice(1));
  if (!reply.has("id_token") && !reply.has("error")) return;
  history.replaceState(null, "", "#/account");
  const [nonce, id_token] = [sessionStorage.getItem("nonce"), reply.get("id_token")];
  sessionStorage.removeItem("nonce");
  if (!nonce || !id_token) return;
  await call("post", "/auth/google", { body: { id_token, nonce } }).then(
    (signedIn) => switchTo(signedIn.token),
    (error: Error) => (refusalByGoogle = error.message),
  );
}
