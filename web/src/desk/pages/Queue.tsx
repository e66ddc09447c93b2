// The claims that most deserve an editor's time, worked through by mouse or by keyboard.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Chip, Corrected, Dotted } from "../../shared/parts";
import type { Label, Schemas } from "../../shared/types";
import { count, unsupportedIn } from "../../shared/wording";
import { call } from "../api";
import { ClaimLink, ReviewChip } from "../claims";
import { CorrectedChip, Edits } from "../edits";
import { go, offsetIn, onVerdicts, useAction, useLoad, withQuery } from "../hooks";
import { Choice, List, Loaded, Outcome, Page, Pager, Tabs } from "../parts";
import { ago, VERDICT_NAMES, workShed, workWaiting } from "../wording";

type Row = Schemas["QueueRow"];

const PAGE = 50;
const VIEWS = { open: "To review", mine: "Mine", flagged: "Needs another look", waiting: "Waiting", reviewed: "Reviewed", dismissed: "Dismissed" };
const AGES: [string, string][] = [["1", "The last day"], ["", "The last week"], ["30", "The last month"], ["36500", "Any time"]];
const KEYS = { j: "next", k: "previous", Enter: "open", t: "take", d: "dismiss", u: "undo", x: "select", m: "merge" };

/** The row that was last worked on, to go on from after Back. */
let lastPlace = { hash: "", place: -1 };

export function QueuePage({ query }: { query: URLSearchParams }) {
  const view = (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).find((name) => name === query.get("view")) ?? "open";
  const offset = offsetIn(query);
  const filter = { verdict: query.get("verdict") as Label | null, outlet: query.get("outlet"), watchlist: query.get("watchlist"), days: Number(query.get("days")) || 7 };
  const list = useRef<HTMLDivElement>(null);
  const [selected, setSelected] = useState<string[]>([]);
  const [dismissed, setDismissed] = useState<string>();
  const acting = useAction();
  // Rows that move would take the keyboard's place, or a click, to another claim.
  const isHeld = () => Boolean(list.current?.querySelector(":focus, button:hover"));
  const queue = useLoad("/v1/queue", { query: { ...filter, view, offset, limit: PAGE } }, { ...onVerdicts, isHeld });
  const rows = queue.data?.rows ?? [];
  const chosen = selected.filter((id) => rows.some((row) => row.claim_id === id));

  const links = () => [...(list.current?.querySelectorAll<HTMLElement>("a.claim") ?? [])];
  const focused = () => links().findIndex((anchor) => anchor.closest("li")?.contains(document.activeElement));
  const focus = (place: number) => links()[Math.max(0, Math.min(place, links().length - 1))]?.focus();
  useLayoutEffect(() => {
    const isAdrift = document.activeElement === document.body || document.activeElement?.matches("main");
    if (isAdrift && lastPlace.hash === location.hash && lastPlace.place >= 0) focus(lastPlace.place);
  }, [queue.data]);

  const act = (action: () => Promise<string>) => void acting.run(() => action().finally(queue.reload));
  const at = (claim_id: string) => ({ path: { claim_id } });
  const take = (row: Row) => act(() => (row.is_mine ? call("delete", "/v1/claims/{claim_id}/taken", at(row.claim_id)).then(() => "Released.") : call("put", "/v1/claims/{claim_id}/taken", at(row.claim_id)).then(() => "Taken.")));
  const restore = (id: string) => act(() => call("delete", "/v1/claims/{claim_id}/dismissed", at(id)).then(() => (setDismissed(undefined), "Back in the queue.")));
  const dismiss = ({ claim_id }: Row) => (view === "dismissed" ? restore(claim_id) : act(() => call("put", "/v1/claims/{claim_id}/dismissed", at(claim_id)).then(() => (setDismissed(claim_id), "Dismissed."))));
  const select = ({ claim_id }: Row) => setSelected(chosen.includes(claim_id) ? chosen.filter((id) => id !== claim_id) : [...chosen, claim_id]);
  const merge = () => chosen.length > 1 && act(() => call("post", "/v1/queue/merge", { body: { claim_ids: chosen } }).then(() => (setSelected([]), `Merged ${count(chosen.length, "row")}. A wording can be split off again on its page.`)));

  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).matches("select, textarea, input:not([type=checkbox])")) return;
      const row = rows[focused()];
      const once = (action: (row: Row) => void) => () => row && !event.repeat && action(row);
      const actions: Record<string, () => unknown> = { j: () => focus(focused() + 1), k: () => focus(focused() - 1), t: once(take), d: once(dismiss), x: once(select), m: merge, u: () => dismissed && restore(dismissed) };
      actions[event.key]?.();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });

  return (
    <Page title="Queue" lead="Discrepancies and refuted claims come first, and what several sources confirm comes last.">
      <Tabs label="Views" name="view" options={VIEWS} value={view} />
      <Filters query={query} />
      <Loaded from={queue}>
        {({ total, backlog }) => (
          <>
            {workShed(backlog) && <p class="card mixed correction">{workShed(backlog)}</p>}
            <div class="spread">
              <p class="faint">{count(total, "row")}. {workWaiting(backlog)}</p>
              <p class="keys faint">{Object.entries(KEYS).map(([key, meaning]) => <span><kbd>{key}</kbd> {meaning}</span>)}</p>
            </div>
            <div ref={list} onFocusIn={() => (lastPlace = { hash: location.hash, place: focused() })}>
              <List whenEmpty="Nothing here.">
                {rows.map((row) => <QueueRow key={row.claim_id} isSelected={chosen.includes(row.claim_id)} isDismissed={view === "dismissed"} {...{ row, take, dismiss, select }} />)}
              </List>
            </div>
            <Pager offset={offset} size={PAGE} hasMore={offset + PAGE < total} />
          </>
        )}
      </Loaded>
      <div class={`toolbar${acting.told || acting.problem || chosen.length > 0 ? " shown" : ""}`}>
        <Outcome of={acting} />
        {dismissed && <button onClick={() => restore(dismissed)}>Undo</button>}
        {chosen.length > 0 && <span>{chosen.length} selected</span>}
        {chosen.length > 1 && <button class="primary" onClick={merge}>Merge into one row</button>}
      </div>
    </Page>
  );
}

function Filters({ query }: { query: URLSearchParams }) {
  const sources = useLoad("/v1/sources", {}, { seconds: 300 }).data ?? [];
  const watchlists = useLoad("/v1/watchlists", {}, { seconds: 300 }).data ?? [];
  const outlets = [...new Set([query.get("outlet") ?? "", ...sources.map(({ source }) => source)])].filter(Boolean).sort();
  const filter = (label: string, name: string, options: [string, string][]) => (
    <Choice {...{ label, options }} value={query.get(name) ?? ""} onChoose={(value) => go(withQuery({ [name]: value }))} />
  );
  return (
    <div class="filters">
      {filter("Verdict", "verdict", [["", "Any"], ...Object.entries(VERDICT_NAMES)])}
      {filter("Outlet", "outlet", [["", "Any"], ...outlets.map((name): [string, string] => [name, name])])}
      {filter("Watchlist", "watchlist", [["", "Any"], ...watchlists.map(({ id, query }): [string, string] => [id, query || "Edits with no note"])])}
      {filter("Seen in", "days", AGES)}
    </div>
  );
}

type RowProps = { row: Row; isSelected: boolean; isDismissed: boolean } & Record<"take" | "dismiss" | "select", (row: Row) => void>;

function QueueRow({ row, isSelected, isDismissed, take, dismiss, select }: RowProps) {
  const { verdict } = row;
  const isMended = row.is_mended;
  const once = (action: (row: Row) => void) => (event: MouseEvent) => event.detail <= 1 && action(row);
  return (
    <li class={`entry queued ${isMended ? "person" : (verdict?.verdict ?? "")}`}>
      <input type="checkbox" aria-label={`Select “${row.claim}”`} checked={isSelected} onChange={() => select(row)} />
      <div class="chips">{verdict ? <>{isMended ? <CorrectedChip /> : <Chip of={verdict} />}<ReviewChip verdict={verdict} /></> : <span class="chip">Waiting</span>}</div>
      <div class="stack">
        <ClaimLink id={row.claim_id}><Corrected text={row.claim} correction={verdict?.correction} unsupported={unsupportedIn(verdict)} /></ClaimLink>
        {verdict?.correction && !isMended && <p class="note">{verdict.explanation}</p>}
        <Edits edits={row.edits} />
        {verdict?.change && (verdict.change.previous !== verdict.verdict || verdict.review?.flagged) && <p class="change">{verdict.change.summary}</p>}
        <Dotted parts={[row.taken_by && <strong class="change">{row.is_mine ? "You have it" : `${row.taken_by} has it`}</strong>, row.why, row.wordings > 1 && count(row.wordings, "wording"), ago(row.last_seen_at)]} />
      </div>
      <div class="actions">
        {!isDismissed && (row.is_mine || !row.taken_by) && <button onClick={once(take)}>{row.is_mine ? "Release" : "Take"}</button>}
        <button onClick={once(dismiss)}>{isDismissed ? "Restore" : "Dismiss"}</button>
      </div>
    </li>
  );
}
