// The claims that most deserve an editor's time, worked through by mouse or by keyboard.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Chip, Corrected, Dotted } from "../../shared/parts";
import type { Label, Schemas } from "../../shared/types";
import { count, unsupportedIn } from "../../shared/wording";
import { call } from "../api";
import { ClaimLink, ReviewChip } from "../claims";
import { CorrectedChip, Edits } from "../edits";
import { go, isAimingAt, offsetIn, onVerdicts, useAction, useLoad, usePending, withQuery } from "../hooks";
import { Choice, List, Loaded, Outcome, Page, Pager, Tabs } from "../parts";
import { ago, VERDICT_NAMES, workShed, workWaiting } from "../wording";

type Row = Schemas["QueueRow"];
/** A dismissal, or the restoring of a dismissed row. */
type Move = { claim_id: string; isDismissal: boolean };

const PAGE = 50;
const VIEWS = {
  open: "To review",
  mine: "Mine",
  flagged: "Needs another look",
  waiting: "Waiting",
  reviewed: "Reviewed",
  dismissed: "Dismissed",
};
const AGES: [string, string][] = [
  ["1", "The last day"],
  ["", "The last week"],
  ["30", "The last month"],
  ["36500", "Any time"],
];
const KEYS = { j: "next", k: "previous", Enter: "open", t: "take", d: "dismiss", u: "undo", x: "select", m: "merge" };

/** The row that was last worked on, and then its neighbours, to go on from when it has gone or after Back. */
let lastPlace = { hash: "", ids: [] as string[] };

export function QueuePage({ query }: { query: URLSearchParams }) {
  const view = (Object.keys(VIEWS) as (keyof typeof VIEWS)[]).find((name) => name === query.get("view")) ?? "open";
  const offset = offsetIn(query);
  const filter = {
    verdict: query.get("verdict") as Label | null,
    outlet: query.get("outlet"),
    watchlist: query.get("watchlist"),
    days: Number(query.get("days")) || 7,
  };
  const list = useRef<HTMLDivElement>(null);
  const [selected, setSelected] = useState<string[]>([]);
  const [moves, setMoves] = useState<Move[]>([]);
  const acting = useAction();
  // A key acts on the page as it will be, without waiting for the last key's answer.
  const [pending, expect] = usePending<Record<string, "gone" | "taken" | "released" | "back">>(acting);
  const queue = useLoad(
    "/v1/queue",
    { query: { ...filter, view, offset, limit: PAGE } },
    { ...onVerdicts, isHeld: () => isAimingAt(".rows a, .rows button, .rows input") },
  );
  const rows = (queue.data?.rows ?? []).flatMap((row) => {
    const change = pending[row.claim_id];
    if (change === "taken" || change === "released")
      return { ...row, is_mine: change === "taken", taken_by: change === "taken" ? "You" : null };
    return change === "gone" ? [] : row;
  });
  const ids = rows.map((row) => row.claim_id);
  const chosen = selected.filter((id) => ids.includes(id));
  const flagged = queue.data?.flagged ?? 0;

  const links = () => [...(list.current?.querySelectorAll<HTMLElement>("a.claim") ?? [])];
  const focused = () => links().findIndex((anchor) => anchor.closest("li")?.contains(document.activeElement));
  const focus = (place: number) => links()[Math.max(0, Math.min(place, links().length - 1))]?.focus();
  const notePlace = (place = focused()) => {
    if (place >= 0) lastPlace = { hash: location.hash, ids: [...ids.slice(place), ...ids.slice(0, place).reverse()] };
  };
  useLayoutEffect(() => {
    const isAdrift = document.activeElement === document.body || document.activeElement?.matches("main");
    const nearest = lastPlace.hash === location.hash && lastPlace.ids.find((id) => ids.includes(id));
    if (isAdrift && nearest) focus(ids.indexOf(nearest));
    notePlace();
  }, [ids.join()]);

  const act = (what: string, action: () => Promise<unknown>, told: string) =>
    void acting.run(
      () =>
        action()
          .finally(queue.reload)
          .then(() => told),
      what,
    );
  const take = ({ claim_id, is_mine }: Row) => {
    expect({ [claim_id]: is_mine ? "released" : "taken" });
    act(
      `take ${claim_id} ${is_mine}`,
      () => call(is_mine ? "delete" : "put", "/v1/claims/{claim_id}/taken", { path: { claim_id } }),
      is_mine ? "Released." : "Taken.",
    );
  };
  const send = ({ claim_id, isDismissal }: Move, orElse?: () => void) => {
    const request = () =>
      call(isDismissal ? "put" : "delete", "/v1/claims/{claim_id}/dismissed", { path: { claim_id } });
    expect({ [claim_id]: isDismissal === (view === "dismissed") ? "back" : "gone" });
    act(
      `dismiss ${claim_id} ${isDismissal}`,
      () => request().catch((error: Error) => (orElse?.(), Promise.reject(error))),
      isDismissal ? "Dismissed." : "Back in the queue.",
    );
  };
  const dismiss = ({ claim_id }: Row) => {
    const move = { claim_id, isDismissal: view !== "dismissed" };
    setMoves([...moves, move]);
    send(move, () => setMoves((made) => made.filter((other) => other !== move)));
  };
  const undo = () => {
    const last = moves.at(-1);
    setMoves(moves.slice(0, -1));
    if (last) send({ ...last, isDismissal: !last.isDismissal });
  };
  const select = ({ claim_id }: Row) =>
    setSelected(chosen.includes(claim_id) ? chosen.filter((id) => id !== claim_id) : [...chosen, claim_id]);
  const merge = () => {
    if (chosen.length < 2) return;
    const request = () =>
      call("post", "/v1/queue/merge", { body: { claim_ids: chosen } }).then(() =>
        setSelected((now) => now.filter((id) => !chosen.includes(id))),
      );
    act(
      `merge ${chosen.join()}`,
      request,
      `Merged ${count(chosen.length, "row")}. A wording can be split off again on its page.`,
    );
  };

  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        (event.target as Element).matches("select, textarea, input:not([type=checkbox])")
      )
        return;
      const row = rows[focused()];
      const once = (action: (row: Row) => void) => () => row && !event.repeat && action(row);
      const actions: Record<string, () => unknown> = {
        j: () => focus(focused() + 1),
        k: () => focus(focused() - 1),
        t: once(take),
        d: once(dismiss),
        x: once(select),
        m: merge,
        u: () => event.repeat || undo(),
      };
      actions[event.key]?.();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });

  return (
    <Page
      title="Queue"
      lead="Discrepancies and refuted claims come first, and what several sources confirm comes last."
    >
      <Tabs
        label="Views"
        name="view"
        options={{ ...VIEWS, flagged: VIEWS.flagged + (flagged > 0 ? ` (${flagged})` : "") }}
        value={view}
      />
      <Filters query={query} />
      <Loaded from={queue}>
        {({ total, backlog }) => (
          <>
            {view === "open" && flagged > 0 && (
              <p class="card mixed correction">
                <a href="#/queue?view=flagged">{count(flagged, "row needs", "rows need")} another look</a>: disputed,
                repeated, or changed since the review.
              </p>
            )}
            {workShed(backlog) && <p class="card mixed correction">{workShed(backlog)}</p>}
            <div class="spread">
              <p class="faint">
                {count(total, "row")}. {workWaiting(backlog)}
              </p>
              <p class="keys faint">
                {Object.entries(KEYS).map(([key, meaning]) => (
                  <span>
                    <kbd>{key}</kbd> {meaning}
                  </span>
                ))}
              </p>
            </div>
            <div ref={list} onFocusIn={() => notePlace()}>
              <List whenEmpty="Nothing here.">
                {rows.map((row) => (
                  <QueueRow
                    key={row.claim_id}
                    isSelected={chosen.includes(row.claim_id)}
                    isDismissed={view === "dismissed"}
                    {...{ row, take, dismiss, select }}
                  />
                ))}
              </List>
            </div>
            <Pager offset={offset} size={PAGE} hasMore={offset + PAGE < total} />
          </>
        )}
      </Loaded>
      <div class={`toolbar${acting.told || acting.problem || moves.length > 0 || chosen.length > 0 ? " shown" : ""}`}>
        <Outcome of={acting} />
        {moves.length > 0 && <button onClick={undo}>Undo</button>}
        {chosen.length > 0 && <span>{chosen.length} selected</span>}
        {chosen.length > 1 && (
          <button class="primary" onClick={merge}>
            Merge into one row
          </button>
        )}
      </div>
    </Page>
  );
}

function Filters({ query }: { query: URLSearchParams }) {
  const sources = useLoad("/v1/sources", {}, { seconds: 300 }).data ?? [];
  const watchlists = useLoad("/v1/watchlists", {}, { seconds: 300 }).data ?? [];
  const outlets = [...new Set([query.get("outlet") ?? "", ...sources.map(({ source }) => source)])]
    .filter(Boolean)
    .sort();
  const filter = (label: string, name: string, options: [string, string][]) => (
    <Choice
      {...{ label, options }}
      value={query.get(name) ?? ""}
      onChoose={(value) => go(withQuery({ [name]: value }))}
    />
  );
  return (
    <div class="filters">
      {filter("Verdict", "verdict", [["", "Any"], ...Object.entries(VERDICT_NAMES)])}
      {filter("Outlet", "outlet", [["", "Any"], ...outlets.map((name): [string, string] => [name, name])])}
      {filter("Watchlist", "watchlist", [
        ["", "Any"],
        ...watchlists.map(({ id, query }): [string, string] => [id, query || "Edits with no note"]),
      ])}
      {filter("Seen in", "days", AGES)}
    </div>
  );
}

type RowProps = { row: Row; isSelected: boolean; isDismissed: boolean } & Record<
  "take" | "dismiss" | "select",
  (row: Row) => void
>;

function QueueRow({ row, isSelected, isDismissed, take, dismiss, select }: RowProps) {
  const { verdict } = row;
  const isMended = row.is_mended;
  const once = (action: (row: Row) => void) => (event: MouseEvent) => event.detail <= 1 && action(row);
  return (
    <li class={`entry queued ${isMended ? "person" : (verdict?.verdict ?? "")}`}>
      <input type="checkbox" aria-label={`Select “${row.claim}”`} checked={isSelected} onChange={() => select(row)} />
      <div class="chips">
        {verdict ? (
          <>
            {isMended ? <CorrectedChip /> : <Chip of={verdict} />}
            <ReviewChip verdict={verdict} />
          </>
        ) : (
          <span class="chip">Waiting</span>
        )}
      </div>
      <div class="stack">
        <ClaimLink id={row.claim_id}>
          <Corrected text={row.claim} correction={verdict?.correction} unsupported={unsupportedIn(verdict)} />
        </ClaimLink>
        {verdict?.correction && !isMended && <p class="note">{verdict.explanation}</p>}
        <Edits edits={row.edits} />
        {verdict?.change && (verdict.change.previous !== verdict.verdict || verdict.review?.flagged) && (
          <p class="change">{verdict.change.summary}</p>
        )}
        <Dotted
          parts={[
            row.taken_by && <strong class="change">{row.is_mine ? "You have it" : `${row.taken_by} has it`}</strong>,
            row.why,
            row.wordings > 1 && count(row.wordings, "wording"),
            ago(row.last_seen_at),
          ]}
        />
      </div>
      <div class="actions">
        {!isDismissed && (row.is_mine || !row.taken_by) && (
          <button onClick={once(take)}>{row.is_mine ? "Release" : "Take"}</button>
        )}
        {(isDismissed || row.is_mine || !row.taken_by) && (
          <button onClick={once(dismiss)}>{isDismissed ? "Restore" : "Dismiss"}</button>
        )}
      </div>
    </li>
  );
}
