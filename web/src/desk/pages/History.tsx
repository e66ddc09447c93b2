// One's own past checks, and the ways to take verdicts elsewhere.

import { Chip, Dotted } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { asSentence, hostOf } from "../../shared/wording";
import { address, call, download } from "../api";
import { link, offsetIn, onVerdicts, useAction, useLoad } from "../hooks";
import { Confirmed, List, Loaded, Outcome, Page, Pager, Section } from "../parts";
import { useSession, whoSees } from "../session";
import { ago, VERDICTS } from "../wording";

const PAGE = 50;
const EXPORTS = [
  ["jsonl", "JSON Lines", "verdicts.jsonl"],
  ["csv", "CSV", "verdicts.csv"],
  ["claimreview", "ClaimReview (reviewed only)", "claimreview.json"],
] as const;
const STATES = {
  queued: "Waiting",
  running: "Checking",
  done: "Not rated",
  failed: "Not checked",
  cancelled: "Cancelled",
};

export function HistoryPage({ query }: { query: URLSearchParams }) {
  const offset = offsetIn(query);
  const past = useLoad("/v1/checks", { query: { limit: PAGE, offset } }, onVerdicts);
  return (
    <Page title="History" lead={whoSees(useSession().me.role)}>
      <Loaded from={past}>
        {({ checks }) => (
          <>
            <List
              whenEmpty={
                <>
                  You have checked nothing yet. <a href="#/check">Check something</a>
                </>
              }
            >
              {checks.map((check) => (
                <Past key={check.check_id} check={check} then={past.reload} />
              ))}
            </List>
            <Pager offset={offset} size={PAGE} hasMore={checks.length === PAGE} />
          </>
        )}
      </Loaded>
      <Exports />
    </Page>
  );
}

function Past({ check, then }: { check: Schemas["PastCheck"]; then: () => Promise<unknown> }) {
  const { check_id, verdict, grade, counts, error } = check;
  const erase = () =>
    call("delete", "/v1/checks/{check_id}", { path: { check_id }, query: { erase: true } }).then(then);
  const isEditor = useSession().may("editor");
  const detail = `Its text and its results are deleted, for good.${isEditor ? " A claim stays if it has a review, or if another check has it too." : ""}`;
  return (
    <li class="entry">
      <div class="chips">
        {verdict ? (
          <Chip of={{ verdict }} />
        ) : (
          <span class={`chip ${grade ? "person" : "unverified"}`}>
            {grade ? `Grade ${grade}` : check.kind === "draft" && counts ? "Private draft" : STATES[check.state]}
          </span>
        )}
      </div>
      <div class="stack">
        <a class="claim" dir="auto" href={link(check.kind === "draft" ? "drafts" : "checks", check.check_id)}>
          {check.title}
        </a>
        <Dotted
          parts={[
            isEditor && check.private && check.kind !== "draft" && "only you see it",
            check.kind === "article" && (hostOf(check.url) || "A pasted text"),
            ...VERDICTS.map((label) => counts?.[label] && `${counts[label]} ${label}`),
            error && asSentence(error),
            ago(check.created_at),
          ]}
        />
      </div>
      <Confirmed verb="Erase" of={check.title} question="Erase this check?" detail={detail} action={erase} />
    </li>
  );
}

export function Exports() {
  const { me, may } = useSession();
  const acting = useAction();
  return (
    <Section title={may("editor") ? "Export the desk’s verdicts" : "Export your verdicts"}>
      <div class="actions">
        {EXPORTS.map(([name, words, file]) => (
          <button onClick={() => void acting.run(() => download(`v1/export/${name}`, file), name)}>{words}</button>
        ))}
        <a href={address("/v1/verdicts.atom", { query: { token: me.feed_token } })}>Atom feed</a>
      </div>
      {me.feed_token && (
        <p class="faint">
          The feed’s address is yours alone: anyone who has it can read these verdicts
          {me.user ? ", until you change your password" : ""}.
        </p>
      )}
      <Outcome of={acting} />
    </Section>
  );
}
