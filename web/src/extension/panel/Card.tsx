// One claim's card, with what a reader can do about it.

import { useEffect, useRef, useState } from "preact/hooks";
import { Problem } from "../../shared/parts";
import { VerdictCard } from "../../shared/VerdictCard";
import { isPartly } from "../../shared/wording";
import type { Claim, Entry } from "../model/entry";
import { askTab, askWorker } from "../platform/messages";
import { useAction } from "./hooks";

const NOTHING_YET = "Nothing found so far confirms or contradicts this. It is checked again when new evidence comes.";

interface Props {
  entry: Entry;
  claim: Claim;
  /** The tab that shows its page, if one does. */
  tabId: number | null;
  /** When its highlight was last clicked. */
  focusedAt: number | null;
}

export function Card({ entry, claim, tabId, focusedAt }: Props) {
  const card = useRef<HTMLLIElement>(null);
  const [run, problem] = useAction();
  const [disputing, setDisputing] = useState(false);
  useEffect(() => {
    if (!focusedAt) return;
    card.current?.scrollIntoView({ block: "center" });
    card.current?.focus({ preventScroll: true });
  }, [focusedAt]);

  const hasNothing = claim.verdict === "unverified" && claim.evidence.length === 0 && !isPartly(claim);
  const reveal = async (tab: number) => {
    const found = await askTab(tab)("reveal", entry.id, claim.claim_id).catch(() => false);
    if (!found) throw new Error("These words are no longer in the page.");
  };
  return (
    <li ref={card} class={`card claim ${claim.verdict}`} tabIndex={-1} aria-current={focusedAt ? "true" : undefined}>
      <VerdictCard
        claim={claim}
        explanation={hasNothing ? NOTHING_YET : undefined}
        inStory={Boolean(entry.summary?.compared_with.length)}
      />
      <div class="actions">
        {tabId !== null && claim.anchor && (
          <button class="link" onClick={() => run(reveal(tabId))}>
            Show in page
          </button>
        )}
        {entry.disputed.includes(claim.claim_id) ? (
          <span class="faint">Sent to the desk</span>
        ) : (
          <button class="link" aria-expanded={disputing} onClick={() => setDisputing(!disputing)}>
            Dispute
          </button>
        )}
      </div>
      {disputing && (
        <Dispute
          send={(note) => run(askWorker("dispute", entry.id, claim.claim_id, note).then(() => setDisputing(false)))}
        />
      )}
      <Problem>{problem}</Problem>
    </li>
  );
}

function Dispute({ send }: { send: (note: string) => void }) {
  const [note, setNote] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    send(note);
  };
  return (
    <form onSubmit={submit}>
      <label>
        What is wrong with this verdict?
        <textarea
          required
          maxLength={2000}
          rows={2}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
      </label>
      <p class="faint">The server’s editors will see your note, the claim and the page’s address.</p>
      <button>Send to the desk</button>
    </form>
  );
}
