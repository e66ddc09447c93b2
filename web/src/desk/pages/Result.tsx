// One check, at an address of its own: its progress, and then a claim's verdict or an article's report.

import { useEffect, useState } from "preact/hooks";
import { Corrected, Problem } from "../../shared/parts";
import { SearchOffer } from "../../shared/SearchOffer";
import type { Check, CheckDetails, CheckRequest, StreamEvent } from "../../shared/types";
import { VerdictCard } from "../../shared/VerdictCard";
import { asSentence, STAGES, unsupportedIn } from "../../shared/wording";
import { call } from "../api";
import { ClaimLink, WhatWouldHelp } from "../claims";
import { DraftsPage } from "../drafts/DraftsPage";
import { go, link, useAction, useLoad, useNews } from "../hooks";
import { NotYet, Outcome, Page } from "../parts";
import { useSession } from "../session";
import { Report } from "./Report";

const isGoing = (check?: Check) => !check || check.state === "queued" || check.state === "running";

export function ResultPage({ id }: { id: string }) {
  const { may } = useSession();
  const given = { path: { check_id: id } };
  const after = (event: StreamEvent) => event.check_id === id;
  const [seconds, setSeconds] = useState(1);
  // Someone who is not signed in has no stream, so a check that is under way is also asked for.
  const check = useLoad("/v1/checks/{check_id}", given, { after, seconds });
  const details = useLoad("/v1/checks/{check_id}/details", given, { after, seconds });
  useEffect(() => {
    setSeconds(isGoing(check.data) && !check.error ? 1 : 30);
    void details.reload();
  }, [check.data?.state, check.error?.message]);
  if (!check.data || !details.data) return <NotYet from={check.data ? details : check} />;

  if (details.data.given) return <DraftsPage id={id} />;
  const progress = <Progress check={check.data} reload={check.reload} />;
  const offer = check.data.state === "done" && <Search check={check.data} details={details.data} />;
  if (details.data.article)
    return (
      <Report check={check.data} details={details.data} article={details.data.article}>
        {progress}
        {offer}
      </Report>
    );
  const [verdict] = check.data.verdicts;
  return (
    <Page title="Result" above={<a href="#/check">Check another</a>}>
      {progress}
      <section class={`card verdict ${verdict?.verdict ?? ""}`} aria-label="Result" aria-live="polite">
        <h2 class="unseen">The claim</h2>
        {verdict ? (
          <>
            <VerdictCard
              claim={verdict}
              heading={
                <ClaimLink id={verdict.claim_id}>
                  <Corrected
                    text={verdict.claim}
                    correction={verdict.correction}
                    unsupported={unsupportedIn(verdict)}
                  />
                </ClaimLink>
              }
            />
            <WhatWouldHelp verdict={verdict} />
            {may("reader") && (
              <p>
                <a href={link("claims", verdict.claim_id)}>
                  {may("editor") ? "See the reasoning, and review it" : "See the reasoning, or dispute it"}
                </a>
              </p>
            )}
          </>
        ) : (
          <h3 dir="auto">{details.data.claim}</h3>
        )}
      </section>
      {offer}
    </Page>
  );
}

function Search({ check, details }: { check: Check; details: CheckDetails }) {
  const acting = useAction();
  const search = (body: CheckRequest) =>
    void acting.run(async () => go(link("checks", (await call("post", "/v1/checks", { body })).check_id)));
  return (
    <>
      <SearchOffer details={details} verdicts={check.verdicts} onSearch={search} />
      <Outcome of={acting} />
    </>
  );
}

function Progress({ check, reload }: { check: Check; reload: () => Promise<void> }) {
  const [step, setStep] = useState("Waiting for its turn…");
  const acting = useAction();
  useNews<StreamEvent>("event", (event) => {
    if (event.check_id !== check.check_id || event.type !== "check.progress") return;
    setStep(event.data.step?.summary ?? `${STAGES.get(event.data.stage ?? "") ?? "Checking"}…`);
  });
  if (check.error)
    return (
      <div class="card">
        <Problem>{asSentence(check.error)}</Problem>
      </div>
    );
  if (check.state === "cancelled") return <p class="card">This check was cancelled.</p>;
  if (!isGoing(check)) return null;
  const cancel = () =>
    call("delete", "/v1/checks/{check_id}", { path: { check_id: check.check_id }, query: { erase: false } }).then(
      reload,
    );
  return (
    <div class="card">
      <div class="spread">
        <strong role="status">{check.state === "running" && step.startsWith("Waiting") ? "Checking…" : step}</strong>
        <button onClick={() => void acting.run(cancel)}>Cancel</button>
      </div>
      <progress aria-label="Checking" />
      <Outcome of={acting} />
    </div>
  );
}
