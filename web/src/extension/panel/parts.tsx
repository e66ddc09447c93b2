// Small pieces that several of the extension's views use.

import type { ComponentChildren } from "preact";
import type { ModelChoice } from "../../shared/types";
import type { Connection } from "../platform/messages";

export const openOptions = () => void chrome.runtime.openOptionsPage();

/** What to do when the server is of no use. */
export function NoServer({
  connection,
  address,
  children,
}: {
  connection: Connection;
  address: string;
  children?: ComponentChildren;
}) {
  if (connection !== "offline" && connection !== "refused") return null;
  return (
    <section class="card notice" role="status">
      <h2>{connection === "offline" ? "No server is answering" : "The server needs a valid token"}</h2>
      {connection === "offline" && (
        <>
          <p>Claims are checked by a claimstream server of your own. To start one on this computer, run:</p>
          <pre>claimstream serve</pre>
          <p class="faint">
            In a clone, that is <code>./run serve</code>. Looking for it at {address}.
          </p>
        </>
      )}
      {children}
    </section>
  );
}

export function modelName(models: ModelChoice[], id: string | null): string {
  const name = id ?? models.find((one) => one.default)?.id ?? "local";
  return name === "local" ? "Local models" : name;
}
