// One's own account and keys.

import { useEffect, useState } from "preact/hooks";
import { Dotted } from "../../shared/parts";
import { day } from "../../shared/wording";
import { call, token, switchTo } from "../api";
import { useAction, useLoad } from "../hooks";
import { Confirmed, Copy, Field, type Fields, Form, List, Loaded, Outcome, Page, Section } from "../parts";
import { useSession, whoSees } from "../session";
import { SignInPage } from "./SignIn";
import { Users } from "./Users";

export function AccountPage() {
  const { me, may } = useSession();
  const acting = useAction();
  const [notice] = useState(() => sessionStorage.getItem("notice"));
  useEffect(() => sessionStorage.removeItem("notice"), []);
  if (me.role === "anonymous") return <SignInPage />;
  const { user, quota } = me;
  const limits = Object.entries(quota ?? {}).flatMap(([window, most]) =>
    most ? `${most.toLocaleString()} checks a ${window}` : [],
  );
  const signOut = () => acting.run(() => call("post", "/auth/logout").then(() => switchTo(null)));
  const leave = () => call("delete", "/auth/me").then(() => switchTo(null));
  return (
    <Page title="Account">
      {notice && (
        <p class="told" role="status">
          {notice}
        </p>
      )}
      <div class="card">
        <div class="spread">
          <div class="stack">
            <strong dir="auto">{user ? user.name : "You are the operator, who needs no account."}</strong>
            <Dotted parts={[user?.email, me.role, ...limits]} />
          </div>
          {token() && <button onClick={() => void signOut()}>Sign out</button>}
        </div>
        <p>{whoSees(me.role)}</p>
        <Outcome of={acting} />
      </div>
      {may("admin") && <Users />}
      {user && (
        <>
          <Keys />
          <Password />
          <Section title="Leave">
            <div class="actions">
              <Confirmed
                verb="Delete my account"
                question="Delete your account?"
                detail="Your keys and your private checks are deleted with it, for good."
                action={leave}
              />
            </div>
          </Section>
        </>
      )}
    </Page>
  );
}

function Keys() {
  const keys = useLoad("/auth/keys");
  const [made, setMade] = useState<string>();
  const add = async (field: Fields) => {
    setMade((await call("post", "/auth/keys", { body: { name: field("name") } })).key);
    await keys.reload();
  };
  const revoke = (key_id: string) => call("delete", "/auth/keys/{key_id}", { path: { key_id } }).then(keys.reload);
  return (
    <Section title="API keys">
      <Form verb="Make a key" action={add}>
        <Field label="What the key is for" name="name" />
      </Form>
      {made && (
        <div class="card">
          <p>Copy it now. It is shown only this once.</p>
          <div class="actions">
            <code>{made}</code>
            <Copy text={made} what="the key" />
          </div>
        </div>
      )}
      <Loaded from={keys}>
        {(listed) => (
          <List whenEmpty="No keys.">
            {listed.map(({ id, name, created_at }) => (
              <li key={id} class="spread">
                <p dir="auto">
                  <strong>{name}</strong> <span class="faint">{day(created_at)}</span>
                </p>
                <Confirmed
                  verb="Revoke"
                  of={name}
                  question={`Revoke the key “${name}”?`}
                  detail="Whatever uses it stops working."
                  action={() => revoke(id)}
                />
              </li>
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}

function Password() {
  const change = async (field: Fields) => {
    const signedIn = await call("post", "/auth/password", {
      body: { password: field("old"), new_password: field("new") },
    });
    switchTo(signedIn.token, "Your password has been changed, and you are signed out everywhere else.");
  };
  return (
    <Section title="Password">
      <Form verb="Change it" action={change}>
        <Field label="Current password" name="old" type="password" autocomplete="current-password" />
        <Field label="New password" name="new" type="password" autocomplete="new-password" />
      </Form>
    </Section>
  );
}
