// One entry: its progress, its claims as they are decided, and its report.

import { useEffect, useRef, useState } from "preact/hooks";
import { Coverage, Omitted } from "../../shared/Coverage";
import { SearchOffer } from "../../shared/SearchOffer";
import type { CheckDetails, ModelChoice } from "../../shared/types";
import { getDetails } from "../gateway/client";
import { type Claim, type Entry, isActive } from "../model/entry";
import { count, isPartly, moment, STAGES } from "../../shared/wording";
import { askWorker, type Connection } from "../platform/messages";
import { type Focus, loadSettings, saveSettings } from "../platform/storage";
import { Card } from "./Card";
import { Facts, Links, Tone } from "./Facts";
import { Diagnostics, Dotted } from "../../shared/parts";
import { NextSteps } from "./NextSteps";
import { openOptions } from "./parts";
import { Confirmed, Discrepancies } from "./Sentences";

const SEEN_MS = 2000;

interface Props {
  entry: Entry;
  tabId: number | null;
  focus: Focus | null;
  connection: Connection;
  models: ModelChoice[];
}

export function Result({ entry, tabId, focus, connection, models }: Props) {
  const { summary } = entry;
  const section = useRef<HTMLElement>(null);
  const mine = focus?.entryId === entry.id ? focus : null;
  useEffect(() => {
    if (mine && !mine.claimId) section.current?.scrollIntoView({ block: "nearest" });
  }, [mine?.at]);
  useEffect(() => {
    const timer = entry.revised ? setTimeout(() => void askWorker("markSeen", entry.id), SEEN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [entry.id, entry.revised]);
  const folded =
    entry.kind === "article"
      ? entry.claims.filter(
          (claim) =>
            claim.verdict === "unverified" &&
            !claim.review &&
            !isPartly(claim) &&
            !claim.evidence.some((quote) => quote.working),
        )
      : [];
  const card = (claim: Claim) => (
    <Card
      key={claim.claim_id}
      {...{ entry, claim, tabId }}
      focusedAt={mine?.claimId === claim.claim_id ? mine.at : null}
    />
  );

  return (
    <section ref={section} class="result" aria-label={entry.kind === "article" ? "Report" : "Result"}>
      {isActive(entry) && <Progress entry={entry} connection={connection} />}
      {(entry.state === "failed" || entry.state === "cancelled") && <Stopped entry={entry} models={models} />}
      {entry.kind === "image" && entry.claims.length === 0 && (
        <p class="faint">Only an image’s words are checked, and not the picture.</p>
      )}
      {summary?.not_compared && entry.kind === "article" && <NextSteps {...{ entry, summary, tabId }} />}
      {summary && entry.kind === "links" && <Links entry={entry} summary={summary} />}
      {summary?.not_checked && (
        <p class="card">
          {entry.sentences.length ? "No key claim" : "Nothing"} was checked: {summary.not_checked}. Try{" "}
          {entry.kind === "image" ? "typing" : "selecting"} one claim.
        </p>
      )}
      {summary && summary.diagnostics.length > 0 && (
        <div class="card notice">
          <h2>The LLM failed, so the local models did its part</h2>
          <Diagnostics failures={summary.diagnostics} />
        </div>
      )}
      {entry.state === "done" && connection === "live" && <Search entry={entry} />}
      <ul class="cards">
        <Discrepancies entry={entry} />
        {discrepanciesFirst(entry.claims.filter((claim) => !folded.includes(claim))).map(card)}
      </ul>
      <Confirmed entry={entry} partly />
      <Confirmed entry={entry} />
      <Omitted facts={summary?.omitted ?? []} />
      <Coverage found={summary?.coverage ?? entry.coverage ?? []} />
      {folded.length > 0 && (
        <details open={folded.some((claim) => claim.claim_id === mine?.claimId) || undefined}>
          <summary>{count(folded.length, "claim")} with no evidence yet</summary>
          <ul class="cards">{folded.map(card)}</ul>
        </details>
      )}
      {summary && entry.kind === "article" && <Facts entry={entry} summary={summary} />}
      {summary && <Tone alerts={summary.alerts} />}
    </section>
  );
}

function Search({ entry }: { entry: Entry }) {
  const [details, setDetails] = useState<CheckDetails | null>(null);
  useEffect(() => {
    const load = async () => {
      const server = await loadSettings();
      return entry.checkId && entry.server === server.address ? getDetails(server, entry.checkId) : null;
    };
    load().then(setDetails, () => setDetails(null));
  }, [entry.checkId]);
  return (
    details && (
      <SearchOffer
        details={details}
        verdicts={entry.claims}
        onSearch={(request) => void askWorker("search", entry.id, request)}
      />
    )
  );
}

function discrepanciesFirst(claims: Claim[]): Claim[] {
  const isDiscrepancy = (claim: Claim) =>
    2 * Number(Boolean(claim.correction)) + Number(claim.verdict !== "unverified");
  return [...claims].sort((a, b) => isDiscrepancy(b) - isDiscrepancy(a));
}

function Progress({ entry, connection }: { entry: Entry; connection: Connection }) {
  const waiting = entry.state === "sending" ? "Sending" : "Waiting for its turn";
  const away = entry.state !== "sending" && connection === "offline";
  return (
    <div class="card">
      <div class="spread">
        <strong role="status">
          {away ? "Waiting for the server to return" : (STAGES.get(entry.stage ?? "") ?? waiting)}…
        </strong>
        <button onClick={() => void askWorker("cancel", entry.id)}>Cancel</button>
      </div>
      <progress aria-label="Stage" max={STAGES.size + 1} value={[...STAGES.keys()].indexOf(entry.stage ?? "") + 1} />
      {entry.kind !== "article" && (
        <p class="excerpt" dir="auto">
          {entry.title}
        </p>
      )}
      <Dotted parts={[entry.claims.length > 0 && `${count(entry.claims.length, "claim")} done`, entry.step]} />
    </div>
  );
}

function Stopped({ entry, models }: Pick<Props, "entry" | "models">) {
  const local = models.some((one) => one.kind === "local" && one.default) ? null : "local";
  const last = entry.attempts.at(-1);
  const retry = () => void askWorker("retry", entry.id);
  return (
    <div class="card notice" role={entry.state === "failed" ? "alert" : "status"}>
      <h2>{entry.state === "failed" ? "Not checked" : "Cancelled"}</h2>
      {entry.kind !== "article" && (
        <p class="excerpt" dir="auto">
          {entry.title}
        </p>
      )}
      {entry.state === "failed" && <p>{entry.error}</p>}
      {entry.state === "failed" && last?.retryAfter && (
        <p>Try again after {moment(last.at + last.retryAfter * 1000)}.</p>
      )}
      {entry.cancelOwed && <p class="faint">The server is told as soon as it can be reached.</p>}
      {last && (
        <details>
          <summary>{count(entry.attempts.length, "attempt")}</summary>
          {entry.attempts.map(({ at, status, message }) => (
            <Dotted
              parts={[
                new Date(at).toLocaleTimeString(),
                entry.server,
                status ? `HTTP ${status}` : "no answer",
                message,
              ]}
            />
          ))}
        </details>
      )}
      <div class="actions">
        <button onClick={retry}>Try again</button>
        {entry.model !== local && (
          <button onClick={() => void saveSettings({ model: local }).then(retry)}>Use the local models</button>
        )}
        {entry.state === "failed" && (
          <button class="link" onClick={openOptions}>
            Options
          </button>
        )}
      </div>
    </div>
  );
}
