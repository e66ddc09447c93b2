// Small pieces that several views use.

import type { ComponentChildren } from "preact";
import type { Diagnostic, Label, ModelChoice } from "../gateway/types";
import { LABELS, spaced } from "../model/wording";
import type { Connection } from "../platform/messages";

export function Chip({ label }: { label: Label }) {
  return (
    <span class={`chip ${label}`}>
      <span aria-hidden="true">{LABELS[label].sign}</span> {LABELS[label].name}
    </span>
  );
}

/** A link if the address is on the web. Any other, such as javascript:, is left as words. */
export function Outside({ url, children }: { url: string | null; children: ComponentChildren }) {
  if (!url || !/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Dotted({ parts }: { parts: ComponentChildren[] }) {
  const shown = parts.filter(Boolean);
  return shown.length > 0 ? <p class="faint">{shown.map((part, place) => [place > 0 && " · ", part])}</p> : null;
}

export function Problem({ children }: { children: string | null }) {
  return children ? <p class="problem" role="alert">{children}</p> : null;
}

export function Diagnostics({ failures }: { failures: Diagnostic[] }) {
  return failures.map((one) => (
    <Dotted
      parts={[
        `${one.model}: ${one.message}`,
        `${spaced(one.fault)} at “${one.stage}”`,
        one.status && `HTTP ${one.status}`,
        one.retry_after && `retry after ${Math.ceil(one.retry_after)} s`,
        one.request_id && `request ${one.request_id}`,
      ]}
    />
  ));
}

export const openOptions = () => void chrome.runtime.openOptionsPage();

/** What to do when the server is of no use. */
export function NoServer({ connection, address, children }: { connection: Connection; address: string; children?: ComponentChildren }) {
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
