// Everything that the reader has checked, kept up to date.

import { useState } from "preact/hooks";
import type { Label, ModelChoice } from "../../shared/types";
import { type Entry, isActive, newestFirst } from "../model/entry";
import { count, hostOf, labelOf, moment, PLAIN_LABELS } from "../../shared/wording";
import { gradeOf, tally, tintOf } from "../model/wording";
import { askWorker, type Connection } from "../platform/messages";
import { Chip, Dotted, Outside } from "../../shared/parts";
import { modelName } from "./parts";
import { Result } from "./Result";

interface Props {
  entries: Entry[];
  models: ModelChoice[];
  connection: Connection;
}

export function History({ entries, models, connection }: Props) {
  const [search, setSearch] = useState("");
  const [openId, setOpenId] = useState<string | null>(null);
  const open = entries.find((one) => one.id === openId);
  if (open) {
    return (
      <>
        <div class="spread">
          <button class="link" onClick={() => setOpenId(null)}>
            ← All checks
          </button>
          {!isActive(open) && (
            <button class="link" onClick={() => void askWorker("forget", open.id)}>
              Remove
            </button>
          )}
        </div>
        {open.article && <h2 dir="auto">{open.title}</h2>}
        <Dotted
          parts={[
            open.url && <Outside url={open.url}>{hostOf(open.url)}</Outside>,
            moment(open.askedAt),
            modelName(models, open.model),
          ]}
        />
        <Result entry={open} tabId={null} focus={null} connection={connection} models={models} />
      </>
    );
  }
  if (entries.length === 0)
    return <p class="card">What you check is listed here, and updated when a verdict changes.</p>;

  const found = newestFirst(entries).filter((entry) => matches(entry, search));
  const claims = found.flatMap((entry) => entry.claims);
  return (
    <>
      <input
        type="search"
        aria-label="Search"
        placeholder="Search your checks"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <dl class="totals" aria-label="Totals">
        {(Object.keys(PLAIN_LABELS) as Label[]).map((label) => (
          <div class={label}>
            <dt>{PLAIN_LABELS[label].name}</dt>
            <dd>{claims.filter((claim) => claim.verdict === label).length}</dd>
          </div>
        ))}
      </dl>
      <p class="faint" role="status">
        {count(found.length, "check")} · {count(claims.length, "claim")}
      </p>
      <ul class="cards">
        {found
          .toSorted((a, b) => Number(b.revised) - Number(a.revised))
          .map((entry) => (
            <li key={entry.id}>
              <button class="card row" onClick={() => setOpenId(entry.id)}>
                <strong class="excerpt" dir="auto">
                  {entry.title}
                </strong>
                <span class="ruling">
                  <Outcome entry={entry} />
                  {entry.revised && <span class="chip person">↻ Revised</span>}
                </span>
                {entry.article && entry.summary && <span class="faint">{tally(entry)}</span>}
                <span class="faint">
                  {[hostOf(entry.url), moment(entry.askedAt), entry.model].filter(Boolean).join(" · ")}
                </span>
              </button>
            </li>
          ))}
      </ul>
    </>
  );
}

function Outcome({ entry }: { entry: Entry }) {
  const grade = gradeOf(entry);
  if (isActive(entry)) return <span class="chip">Checking</span>;
  if (entry.state === "cancelled") return <span class="chip">Cancelled</span>;
  if ((entry.claims.length === 0 && !entry.sentences.length) || entry.state === "failed")
    return <span class="chip">Not checked</span>;
  if (entry.kind === "links")
    return <span class="chip">{entry.against ? "Against another tab" : "Against its links"}</span>;
  if (entry.kind === "article")
    return (
      <span class={`chip ${tintOf(entry)}`}>
        {grade ? `Grade ${grade} · ${entry.summary?.trust_score}` : "Not rated"}
      </span>
    );
  return [...new Map(entry.claims.map((claim) => [labelOf(claim), claim])).values()].map((claim) => (
    <Chip of={claim} />
  ));
}

function matches(entry: Entry, search: string): boolean {
  const text = [entry.title, entry.url, ...entry.claims.map((one) => `${one.claim} ${labelOf(one).name}`)]
    .join(" ")
    .toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
