// An editor's word on a claim.

import { useRef, useState } from "preact/hooks";
import type { Label, Verdict } from "../../shared/types";
import { count } from "../../shared/wording";
import { call, Refusal } from "../api";
import { link, useAction } from "../hooks";
import { Outcome, Section, Segments } from "../parts";
import { useSession } from "../session";
import { VERDICT_NAMES } from "../wording";
import type { ClaimData } from "./Claim";

/** What an editor has entered. The rest follows the claim as it is revised. */
interface Entered {
  /** The revision that was on show when they began. */
  began?: number;
  label?: Label;
  note?: string;
  /** Each wording that they have ticked, with the revision on show then, or have unticked. */
  covers?: Record<string, number | false>;
}

/** A note that is half written survives a look at another page, and a reload. */
function useEntered(claimId: string): [Entered, (entered: Entered) => void] {
  const key = `review ${claimId}`;
  const [entered, setEntered] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? "{}") as Entered);
  return [entered, (next) => (sessionStorage.setItem(key, JSON.stringify(next)), setEntered(next))];
}

export function ReviewForm({
  page,
  verdict,
  reload,
}: {
  page: ClaimData;
  verdict: Verdict;
  reload: () => Promise<void>;
}) {
  const { me } = useSession();
  const [entered, setEntered] = useEntered(page.claim_id);
  const latest = useRef(entered);
  latest.current = entered;
  const [reviewer, setReviewer] = useState(localStorage.getItem("reviewer") ?? "");
  const [acting, taking] = [useAction(), useAction()];
  const given = { path: { claim_id: page.claim_id } };
  const enter = (changes: Entered) => setEntered({ began: verdict.revision, ...entered, ...changes });
  const label = entered.label ?? verdict.verdict;
  const others = page.wordings.filter((wording) => wording.verdict);
  // A tick replaces someone's review only if it was made with that review on show.
  const covered = others.filter(({ claim_id, agrees, own_review, revision }) =>
    own_review ? entered.covers?.[claim_id] === revision : (entered.covers?.[claim_id] ?? agrees),
  );
  const covers = covered.map(({ claim_id }) => claim_id);
  const replaces = Object.fromEntries(covered.map(({ claim_id, revision }) => [claim_id, revision]));
  // A revision that only adds an agreeing source is no reason to stop anyone.
  const missed = page.revisions.find(
    ({ revision, change, verdict, review }) =>
      revision > (entered.began ?? Infinity) && (review || change?.previous !== verdict),
  );

  const save = async () => {
    if (missed) {
      enter({ began: verdict.revision });
      throw new Error(
        `Not saved, since this changed while you were writing. ${missed.change?.summary} Read it, and save again.`,
      );
    }
    localStorage.setItem("reviewer", reviewer);
    const body = {
      verdict: label,
      note: entered.note ?? "",
      reviewer: reviewer || null,
      revision: verdict.revision,
      covers,
      replaces,
    };
    await call("post", "/v1/claims/{claim_id}/review", { ...given, body })
      .catch((error: Refusal) => {
        if (error.status === 409) setEntered({ ...latest.current, began: undefined });
        throw error;
      })
      .finally(reload);
    // What was typed during the save is kept, for the next one.
    setEntered(latest.current === entered ? {} : { ...latest.current, began: undefined });
    return `Saved${covers.length > 0 ? `, for ${count(covers.length + 1, "wording")}` : ""}.`;
  };
  const handle = (method: "put" | "delete") =>
    void taking.run(
      () =>
        call(method, "/v1/claims/{claim_id}/taken", given)
          .then(() => undefined)
          .finally(reload),
      method,
    );
  const taken = page.taken_by ? (
    <p class="actions">
      <span class="change">{page.taken_by} has it</span>
      <button onClick={() => handle("delete")}>Release</button>
    </p>
  ) : (
    <button onClick={() => handle("put")}>Take</button>
  );
  return (
    <Section title="Review" aside={taken}>
      <Outcome of={taking} />
      <form
        class="card stacked"
        onSubmit={(event) => (event.preventDefault(), void acting.run(save, JSON.stringify(entered)))}
      >
        <Segments label="Your verdict" options={VERDICT_NAMES} value={label} onChoose={(label) => enter({ label })} />
        <label class="field">
          Note
          <textarea
            rows={4}
            required
            maxLength={5000}
            value={entered.note ?? ""}
            onInput={(event) => enter({ note: event.currentTarget.value })}
          />
        </label>
        {!me.user && (
          <label class="field">
            Your name
            <input autocomplete="name" value={reviewer} onInput={(event) => setReviewer(event.currentTarget.value)} />
          </label>
        )}
        {others.length > 0 && (
          <fieldset class="stack">
            <legend>It also covers</legend>
            {others.map(({ claim_id, claim, agrees, own_review, revision }) => (
              <label key={claim_id} class="ticked">
                <input
                  type="checkbox"
                  checked={covers.includes(claim_id)}
                  onChange={(event) =>
                    enter({ covers: { ...entered.covers, [claim_id]: event.currentTarget.checked && revision } })
                  }
                />
                <span dir="auto">
                  {claim}
                  {own_review ? (
                    <span class="change">
                      {" "}
                      {own_review.reviewer ?? "An editor"} has reviewed this one as {own_review.verdict}: “
                      {own_review.note}” Ticking it replaces that review.
                    </span>
                  ) : (
                    !agrees && <span class="faint"> This one may say something else.</span>
                  )}
                </span>
              </label>
            ))}
          </fieldset>
        )}
        {missed && (
          <p class="change" role="status">
            While you were writing: {missed.change?.summary}
          </p>
        )}
        <div class="actions">
          <button class="primary" aria-disabled={acting.isBusy}>
            Save review
          </button>
          {verdict.review && (
            <a class="button" href={link("claims", page.claim_id, "draft")}>
              Open the draft
            </a>
          )}
        </div>
        <Outcome of={acting} />
      </form>
    </Section>
  );
}
