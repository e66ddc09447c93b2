// The side panel.

import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { DEFAULTS, type Focus, type Settings } from "../platform/storage";
import { History } from "./History";
import { useConnection, useEntries, useModels, usePage, useStored } from "./hooks";
import { NoServer, openOptions } from "./parts";
import { ThisPage } from "./ThisPage";

const CONNECTIONS = { connecting: "Connecting", live: "Live", offline: "Offline", refused: "No access" };

function Panel() {
  const [view, setView] = useState<"page" | "history">("page");
  const settings = { ...DEFAULTS, ...useStored<Settings>("local", "settings") };
  const [entries, page, connection] = [useEntries(), usePage(), useConnection()];
  const models = useModels(settings, connection);
  const asked = useStored<Focus>("session", "focus");
  const focus = asked && asked.tabId === page?.tabId ? asked : null;
  useEffect(() => {
    if (focus) setView("page");
  }, [focus?.at]);

  const revised = entries.filter((entry) => entry.revised).length;
  const tab = (name: typeof view, text: string) => (
    <button aria-current={view === name ? "page" : undefined} onClick={() => setView(name)}>
      {text}
    </button>
  );
  return (
    <>
      <header>
        <nav>
          {tab("page", "Check")}
          {tab("history", revised ? `History ↻${revised}` : "History")}
          <button onClick={openOptions}>Options</button>
        </nav>
        <span class={`connection ${connection}`} role="status">
          {CONNECTIONS[connection]}
        </span>
      </header>
      <main>
        <NoServer connection={connection} address={settings.address}>
          <button class="link" onClick={openOptions}>
            Set the address or the token
          </button>
        </NoServer>
        {view === "history" && <History {...{ entries, models, connection }} />}
        {view === "page" && page && <ThisPage {...{ page, entries, settings, models, focus, connection }} />}
      </main>
    </>
  );
}

render(<Panel />, document.body);
