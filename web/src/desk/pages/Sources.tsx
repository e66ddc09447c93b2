// How far each source counts as evidence.

import { useState } from "preact/hooks";
import type { Schemas } from "../../shared/types";
import { count } from "../../shared/wording";
import { call } from "../api";
import { isAimingAt, useLoad, useSettings } from "../hooks";
import { Choice, List, Loaded, Outcome, Page } from "../parts";

const TIERS = { "fact-checker": "Fact-checker", primary: "Primary", news: "News", unknown: "Unknown tier" };
const SHOWN = 100;

export function SourcesPage() {
  const loading = useLoad("/v1/sources", {}, { isHeld: () => isAimingAt(".rows") });
  const [words, setWords] = useState("");
  return (
    <Page
      title="Sources"
      lead="A primary source or a fact-checker prevails over one of unknown tier. A source that is watch only has its claims checked, and is never cited."
    >
      <label class="field">
        Find a source
        <input type="search" value={words} onInput={(event) => setWords(event.currentTarget.value)} />
      </label>
      <Loaded from={loading}>
        {(sources) => {
          const found = sources.filter(({ source }) => source.includes(words.trim().toLowerCase()));
          return (
            <>
              <List whenEmpty="No sources.">
                {found.slice(0, SHOWN).map((source) => (
                  <SourceRow key={source.source} stored={source} reload={loading.reload} />
                ))}
              </List>
              {found.length > SHOWN && (
                <p class="faint">
                  These are the largest {SHOWN} of {found.length.toLocaleString()}.
                </p>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function SourceRow({ stored, reload }: { stored: Schemas["Source"]; reload: () => Promise<void> }) {
  const { source, documents } = stored;
  const { acting, saving, save } = useSettings<Schemas["SourceSettings"]>((body) =>
    call("put", "/v1/sources/{source}", { path: { source }, body }).then(reload),
  );
  return (
    <li class="setting">
      <div class="stack">
        <strong>{source}</strong>
        <p class="faint">
          <a href={`#/documents?${new URLSearchParams({ q: source })}`}>{count(documents, "document")}</a>
        </p>
      </div>
      <Outcome of={acting} />
      <Choice
        isBare
        label={`Tier of ${source}`}
        options={TIERS}
        value={saving.tier ?? stored.tier}
        onChoose={(tier) => save({ tier })}
      />
      <label class="ticked">
        <input
          type="checkbox"
          aria-label={`Watch only ${source}`}
          checked={saving.watch_only ?? stored.watch_only}
          onChange={(event) => save({ watch_only: event.currentTarget.checked })}
        />
        Watch only
      </label>
    </li>
  );
}
