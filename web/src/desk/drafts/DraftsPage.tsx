// Checking a draft against its own sources, mending it, and exporting the annotated copy.

import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Labels } from "../../shared/parts";
import type { Report } from "../../shared/types";
import { asSentence, moment, PLAIN_LABELS } from "../../shared/wording";
import { call, save } from "../api";
import { link, useAction } from "../hooks";
import { Confirmed, Outcome, Page } from "../parts";
import { Marked } from "./Marked";
import { BLANK, type Draft, loadTicks, request, saveTicks, slice, withText } from "./model";
import { Setup, useFiles } from "./Setup";

const WAIT_SECONDS = 1;

interface Checked {
  id: string;
  report: Report;
  draft: Draft;
}

export function DraftsPage({ id }: { id?: string }) {
  const [draft, setDraft] = useState(BLANK);
  const [checked, setChecked] = useState<Checked>();
  const [ticks, setTicks] = useState<string[]>([]);
  const [isSettingUp, setSettingUp] = useState(!id);
  const [own, others] = [useFiles(), useFiles()];
  const acting = useAction();
  const isHere = useRef(true);

  useEffect(() => {
    if (id) void acting.run(() => reopen(id));
    return () => void (isHere.current = false);
  }, []);
  useEffect(() => checked && saveTicks(checked.id, checked.report, ticks), [checked, ticks]);

  async function reopen(check_id: string) {
    const report = await reportOf(check_id).catch((error: Error) => error);
    const { article, given } = await call("get", "/v1/checks/{check_id}/details", { path: { check_id } });
    const stored = {
      title: article?.title ?? "",
      text: article?.text ?? "",
      links: article?.links ?? [],
      sources: given?.sources ?? [],
      followLinks: given?.follow_links ?? false,
    };
    setDraft(stored);
    setSettingUp(report instanceof Error);
    if (report instanceof Error) throw report;
    setTicks(loadTicks(check_id, report));
    setChecked({ id: check_id, report, draft: stored });
  }

  /** Each version is a check of its own, and takes the place of the one before. */
  const check = (next: Draft) =>
    void acting.run(async () => {
      setDraft(next);
      if (!next.text.trim()) throw new Error("Paste or drop the draft first.");
      if (own.isBusy || others.isBusy) throw new Error("A file is still being read.");
      if (next.sources.length === 0 && !next.followLinks)
        throw new Error("Add a source, or have the draft’s links fetched.");
      const { check_id } = await call("post", "/v1/checks", { body: request(next), query: { wait: WAIT_SECONDS } });
      const report = await reportOf(check_id).catch(async (error: Error) => {
        setSettingUp(true);
        await erase(check_id);
        throw error;
      });
      setChecked({ id: check_id, report, draft: next });
      setSettingUp(false);
      if (isHere.current) history.replaceState("visited", "", link("drafts", check_id));
      if (checked) await erase(checked.id);
    });

  const editing = checked && {
    isBusy: acting.isBusy,
    replace: (start: number, end: number, words: string) =>
      check(withText(checked.draft, slice(checked.report.text, 0, start) + words + slice(checked.report.text, end))),
    tick: (words: string, isOn: boolean) =>
      setTicks((now) => [...now.filter((other) => other !== words), ...(isOn ? [words] : [])]),
  };
  const start = async (old: Checked) => {
    await erase(old.id);
    history.replaceState("visited", "", link("drafts"));
    setChecked(undefined);
    setDraft(BLANK);
    setSettingUp(true);
  };
  return (
    <Page
      title={checked?.report.title || "Check a draft"}
      lead="It is read against its own sources, and nothing else. Only you can see it, and it never becomes evidence."
    >
      {isSettingUp && <Setup {...{ draft, own, others }} change={setDraft} />}
      <div class="actions">
        {isSettingUp && (
          <button class="primary" aria-disabled={acting.isBusy} onClick={() => check(draft)}>
            Check the draft
          </button>
        )}
        {checked && !isSettingUp && (
          <>
            <button class="primary" onClick={() => exportCopy(checked.report, ticks)}>
              Export the annotated copy
            </button>
            <button
              onClick={() =>
                save(new Blob([checked.report.text], { type: "text/plain" }), `${checked.report.title || "draft"}.txt`)
              }
            >
              Save the text
            </button>
            <button onClick={() => setSettingUp(true)}>Change the text or sources</button>
            <Confirmed
              verb="Erase"
              question="Erase this draft?"
              detail="Its text, its sources and its results are deleted, for good."
              action={() => start(checked)}
            />
          </>
        )}
        {acting.isBusy && (
          <span class="faint" role="status">
            Reading…
          </span>
        )}
      </div>
      <Outcome of={acting} />
      {checked && !isSettingUp && <Marked report={checked.report} {...{ ticks, editing }} />}
    </Page>
  );
}

async function reportOf(check_id: string): Promise<Report> {
  for (;;) {
    const { state, report, error } = await call("get", "/v1/checks/{check_id}", { path: { check_id } });
    if (report) return report;
    if (state !== "queued" && state !== "running") throw new Error(asSentence(error ?? `the check was ${state}`));
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
}

async function erase(check_id: string): Promise<void> {
  localStorage.removeItem(`ticks ${check_id}`);
  await call("delete", "/v1/checks/{check_id}", { path: { check_id }, query: { erase: true } });
}

/** One file that needs no server, drawn as the page is, so that the draft's words stay text. */
function exportCopy(report: Report, ticks: string[]): void {
  const title = report.title || "Draft";
  const copy = document.implementation.createHTMLDocument(`${title}: annotated copy`);
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText));
  const holder = document.createElement("main");
  render(
    <Labels.Provider value={PLAIN_LABELS}>
      <h1 dir="auto">{title}</h1>
      <p class="lead">Checked against its sources on {moment(report.checked_at)}.</p>
      <Marked report={report} ticks={ticks} />
    </Labels.Provider>,
    holder,
  );
  const add = (tag: string, attributes: Record<string, string>, textContent = "") => {
    const element = Object.assign(copy.head.appendChild(copy.createElement(tag)), { textContent });
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  };
  add("meta", { name: "viewport", content: "width=device-width" });
  add("style", {}, rules.join("\n"));
  copy.body.className = "copy";
  copy.body.append(holder);
  const html = `<!doctype html><html lang="en"><meta charset="utf-8">${copy.documentElement.getHTML()}</html>`;
  save(new Blob([html], { type: "text/html" }), `${title} (annotated).html`);
}
