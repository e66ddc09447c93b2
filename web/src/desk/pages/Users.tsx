// Everyone's accounts, for an admin.

import type { Schemas } from "../../shared/types";
import { call, token, switchTo } from "../api";
import { useLoad, useSettings } from "../hooks";
import { Choice, Confirmed, type Fields, Form, Loaded, Outcome, Section } from "../parts";
import { useSession } from "../session";
import { NewAccountFields } from "./SignIn";

type User = Schemas["User"];

// Arrow keys save each role that they pass, so a row lists them in order. A new user is most often an editor.
const ROLES = { reader: "Reader", editor: "Editor", admin: "Admin" };
const NEW_ROLES = { editor: "Editor", reader: "Reader", admin: "Admin" };
const TIERS = ["free", "pro", "enterprise"];

export function Users() {
  const users = useLoad("/v1/users");
  // With neither an account nor a token, this desk is open to whoever sits at the machine.
  const isFirst = users.data?.length === 0 && !token();
  const add = async (field: Fields) => {
    const credentials = { email: field("email"), password: field("password") };
    const role = isFirst ? "admin" : (field("role") as User["role"]);
    const added = await call("post", "/v1/users", { body: { ...credentials, name: field("name"), role } });
    if (isFirst)
      return switchTo(
        (await call("post", "/auth/login", { body: credentials })).token,
        "You are now this desk’s admin. From here on, everyone signs in.",
      );
    await users.reload();
    return `Added ${added.email}. Tell them the password, which they can then change.`;
  };
  return (
    <Section title={isFirst ? "Make the first account" : "Users"}>
      <Loaded from={users}>
        {(listed) => (
          <>
            {isFirst && (
              <p>
                There are no accounts, and on this machine no one needs one. To share the desk, make yourself an
                admin’s. Everyone then signs in.
              </p>
            )}
            {listed.length > 0 && (
              <ul class="rows">
                {listed.map((user) => (
                  <UserRow key={user.id} user={user} reload={users.reload} />
                ))}
              </ul>
            )}
            <div class="card">
              <Form verb={isFirst ? "Make it" : "Add user"} action={add}>
                <NewAccountFields />
                {!isFirst && <Choice label="Role" name="role" options={NEW_ROLES} />}
              </Form>
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function UserRow({ user, reload }: { user: User; reload: () => Promise<void> }) {
  const { refresh } = useSession();
  const path = { user_id: user.id };
  const { acting, saving, save } = useSettings<Schemas["UserSettings"]>((body) =>
    call("put", "/v1/users/{user_id}", { path, body }).then(reload).then(refresh),
  );
  const tiers = [...new Set([...TIERS, user.tier])].map((name): [string, string] => [name, name]);
  return (
    <li class="setting">
      <div class="stack">
        <strong dir="auto">{user.name}</strong>
        <p class="faint">{user.email}</p>
      </div>
      <Outcome of={acting} />
      <Choice
        isBare
        label={`Role of ${user.email}`}
        options={ROLES}
        value={saving.role ?? user.role}
        onChoose={(role) => save({ role })}
      />
      <Choice
        isBare
        label={`Tier of ${user.email}`}
        options={tiers}
        value={saving.tier ?? user.tier}
        onChoose={(tier) => save({ tier })}
      />
      <Confirmed
        verb="Remove"
        of={user.email}
        question={`Remove ${user.email}?`}
        detail="Their keys and private checks are deleted. What they did for the desk stays."
        action={() => call("delete", "/v1/users/{user_id}", { path }).then(reload)}
      />
    </li>
  );
}
