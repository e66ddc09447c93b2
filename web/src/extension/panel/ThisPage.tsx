// Asking about the page in view, or about a typed claim.

import { useState } from "preact/hooks";
import type { ModelChoice } from "../../shared/types";
import { isStillIn, shownOn, stillApplies } from "../model/cache";
import { type Entry, isActive, newestFirst } from "../model/entry";
import { count, hostOf, moment } from "../../shared/wording";
import { gradeOf } from "../model/wording";
import { askWorker, type Connection } from "../platform/messages";
import { addSites, covers, patternOf, removeSites } from "../platform/sites";
import { type Focus, saveSettings, type Settings } from "../platform/storage";
import { onlyText } from "./Facts";
import { type Page, useAction, useStored } from "./hooks";
import { Dotted, Problem } from "../../shared/parts";
import { modelName } from "./parts";
import { Result } from "./Result";

interface Props {
  page: Page;
  entries: Entry[];
  settings: Settings;
  models: ModelChoice[];
  focus: Focus | null;
  connection: Connection;
}

export function ThisPage(props: Props) {
  const { page, entries, settings, focus, connection, models } = props;
  const here = page.url ? shownOn(entries, page.url, settings) : [];
  const checked = here.find((one) => one.kind === "article");
  const changed = checked?.state === "done" && !(page.article && stillApplies(checked, page.article));
  // A typed claim, or a selection from a page that cannot be read.
  const elsewhere = entries.filter(
    (one) => one.id === focus?.entryId && one.kind !== "article" && !(one.url && page.url),
  );
  // The verdicts on sentences that remain still hold, though the grade does not.
  const remains = (entry: Entry) => ({
    ...entry,
    summary: null,
    sentences: [],
    claims: entry.claims.filter((one) => isStillIn(page.article, one)),
  });
  const shown = newestFirst([...elsewhere, ...here.map((one) => (changed && one === checked ? remains(one) : one))]);
  return (
    <>
      <Typed tabId={page.tabId} />
      <ArticleBox {...props} checked={checked} changed={changed} />
      {shown.map((entry) => (
        <Result
          key={entry.id}
          {...{ entry, focus, connection, models }}
          tabId={elsewhere.includes(entry) ? null : page.tabId}
        />
      ))}
      {page.url?.startsWith("http") && <TooltipSwitch url={page.url} server={settings.address} />}
    </>
  );
}

function Typed({ tabId }: { tabId: number | null }) {
  const [text, setText] = useState("");
  const [run, problem] = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    if (text.trim()) run(askWorker("checkTyped", tabId, text.trim()).then(() => setText("")));
  };
  return (
    <form class="inline" onSubmit={submit}>
      <input
        aria-label="A claim"
        placeholder="Type or paste a claim"
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button>Check</button>
      <Problem>{problem}</Problem>
    </form>
  );
}

function ArticleBox({
  page,
  entries,
  settings,
  models,
  checked,
  changed,
}: Props & { checked?: Entry; changed: boolean }) {
  const { tabId, url, article } = page;
  const [run, problem] = useAction();
  const done = checked?.state === "done" && !changed;
  const earlier = newestFirst(entries).filter(
    (one) => one.kind === "article" && one.url === url && one.server === settings.address && one.summary,
  );
  const check = () => tabId !== null && run(askWorker("checkArticle", tabId, done));
  const pages = new Set(article?.links?.map((link) => link.url)).size;
  const choice = models.find((one) => (settings.model ? one.id === settings.model : one.default));
  return (
    <section class="card" aria-label="This page">
      {article ? (
        <>
          <h2 dir="auto">{article.title}</h2>
          <Dotted
            parts={[
              article.site,
              count(article.text.split(/\s+/).length, "word"),
              done && `checked ${moment(checked.askedAt)}`,
            ]}
          />
          {!article.likely && !checked && (
            <p>This does not look like an article. Selecting one claim may work better.</p>
          )}
          {!done && <p class="faint">{onlyText(article)}</p>}
        </>
      ) : url ? (
        <p>No article was found here. Select a claim, and check it from the right-click menu.</p>
      ) : (
        <p>
          To check this page, click the claimstream button in the toolbar. No page is read until you do. The browser’s
          own pages cannot be.
        </p>
      )}
      {changed && (
        <p class="change">The page has changed since it was checked. The earlier report is in the history.</p>
      )}
      <div class="inline">
        <ModelPicker models={models} chosen={settings.model} />
        {article && (
          <button class={done ? "" : "primary"} disabled={checked && isActive(checked)} onClick={check}>
            {done ? "Re-analyse" : "Check this article"}
          </button>
        )}
      </div>
      {pages > 0 && tabId !== null && (
        <div class="spread">
          <p class="faint">It links to {count(pages, "page")}, which the server would fetch.</p>
          <button onClick={() => run(askWorker("checkArticle", tabId, true, "links"))}>Check against its links</button>
        </div>
      )}
      {choice?.leaves_machine && <p class="faint">The server sends the text to this model’s provider.</p>}
      {earlier.some((one) => one.model !== settings.model) && (
        <ul class="scores" aria-label="Scores by model">
          {earlier.map((one) => (
            <li>
              <button class="link" onClick={() => void saveSettings({ model: one.model })}>
                {modelName(models, one.model)}
              </button>
              <span>{gradeOf(one) ? `${gradeOf(one)} · ${one.summary?.trust_score}` : "Not rated"}</span>
            </li>
          ))}
        </ul>
      )}
      <Problem>{problem}</Problem>
    </section>
  );
}

function ModelPicker({ models, chosen }: { models: ModelChoice[]; chosen: string | null }) {
  // The default goes unnamed, so that its claims are the very ones that the desk reviews.
  const ids = new Set([...models.map((one) => (one.default ? null : one.id)), chosen]);
  return (
    <select
      aria-label="Model"
      value={chosen ?? ""}
      onChange={(event) => void saveSettings({ model: event.currentTarget.value || null })}
    >
      {[...ids].map((id) => (
        <option value={id ?? ""}>{modelName(models, id)}</option>
      ))}
    </select>
  );
}

function TooltipSwitch({ url, server }: { url: string; server: string }) {
  const sites = useStored<string[]>("local", "sites") ?? [];
  const pattern = patternOf(url);
  const on = covers(sites, url);
  const toggle = (event: Event) => {
    // The box follows what is stored, since the reader may refuse the browser's question.
    event.preventDefault();
    void (on ? removeSites([pattern], server) : addSites([pattern]));
  };
  return (
    <label class="switch faint">
      <input type="checkbox" checked={on} disabled={on && !sites.includes(pattern)} onClick={toggle} />
      Show a Check button beside selections on {hostOf(url)}
    </label>
  );
}
