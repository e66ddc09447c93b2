// The options, which also greet a new reader.

import { render } from "preact";
import { useState } from "preact/hooks";
import { listModels, signIn } from "../gateway/client";
import { useAction, useConnection, useStored } from "../panel/hooks";
import { Problem } from "../../shared/parts";
import { NoServer } from "../panel/parts";
import { askWorker } from "../platform/messages";
import { addSites, EVERY_SITE, patternOf, removeSites } from "../platform/sites";
import { DEFAULTS, saveSettings, type Settings } from "../platform/storage";

function Options() {
  const stored = useStored<Settings>("local", "settings");
  const connection = useConnection();
  const settings = { ...DEFAULTS, ...stored };
  return (
    <main class="options">
      <h1>
        <img src="icon-128.png" alt="" width={32} height={32} /> claimstream
      </h1>
      <p>
        Click the toolbar button to open the panel beside any page. To check a claim, select it and right-click, or
        press <kbd>Alt+Shift+K</kbd>. With nothing selected, that checks the whole article.
      </p>
      <p>
        Nothing leaves the browser until you ask. The text, title and address then go to your server, and nowhere else
        from here.
      </p>
      <NoServer connection={connection} address={settings.address} />
      {stored !== undefined && <ServerForm key={stored === null} settings={settings} live={connection === "live"} />}
      <Sites server={settings.address} />
      <Data server={settings.address} />
    </main>
  );
}

/** Firefox has the user consent to each kind of data that is sent. Chrome knows no such key. */
function consentToSignIn(): { data_collection?: string[] } {
  const manifest = chrome.runtime.getManifest() as {
    browser_specific_settings?: { gecko: { data_collection_permissions: { optional: string[] } } };
  };
  const kinds = manifest.browser_specific_settings?.gecko.data_collection_permissions.optional;
  return kinds ? { data_collection: kinds } : {};
}

function ServerForm({ settings, live }: { settings: Settings; live: boolean }) {
  const [address, setAddress] = useState(settings.address);
  const [token, setToken] = useState(settings.token);
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const [run, problem] = useAction();
  const save = async () => {
    const server = { address: tidy(address), token: token.trim() };
    const wanted = { origins: [patternOf(server.address)], ...(password ? consentToSignIn() : {}) };
    if (!(await chrome.permissions.request(wanted))) {
      throw new Error("The browser was not allowed to reach that address, or to sign in there.");
    }
    if (password) server.token = await signIn(server.address, email, password);
    setAddress(server.address);
    setToken(server.token);
    setPassword("");
    await saveSettings(server.address === settings.address ? server : { ...server, model: null });
    await listModels(server);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    run(save());
  };
  return (
    <form class="card" onSubmit={submit}>
      <h2>Server</h2>
      <label>
        Address
        <input required value={address} onInput={(event) => setAddress(event.currentTarget.value)} />
      </label>
      <p>If the server has accounts, sign in, or paste an API key from its Account page.</p>
      <label>
        Email
        <input
          type="email"
          required={!!password}
          value={email}
          onInput={(event) => setEmail(event.currentTarget.value)}
        />
      </label>
      <label>
        Password
        <input type="password" value={password} onInput={(event) => setPassword(event.currentTarget.value)} />
      </label>
      <label>
        Token or API key
        <input
          type="password"
          autocomplete="off"
          pattern="[ -~]*"
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <div class="actions">
        <button class="primary">Save</button>
        {live && (
          <span class="connection live" role="status">
            Connected
          </span>
        )}
      </div>
      <Problem>{problem}</Problem>
    </form>
  );
}

function tidy(typed: string): string {
  const url = URL.parse(typed.includes("://") ? typed.trim() : `http://${typed.trim()}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("The address must start with http:// or https://.");
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function Sites({ server }: { server: string }) {
  const sites = useStored<string[]>("local", "sites") ?? [];
  const everywhere = EVERY_SITE.every((site) => sites.includes(site));
  const toggle = (event: Event) => {
    event.preventDefault();
    void (everywhere ? removeSites(EVERY_SITE, server) : addSites(EVERY_SITE));
  };
  return (
    <section class="card">
      <h2>Sites</h2>
      <p>
        On a site that you turn on in the panel, a Check button appears beside a selection, and earlier results are
        marked as soon as a page loads. That needs lasting access to the site.
      </p>
      <label class="switch">
        <input type="checkbox" checked={everywhere} onClick={toggle} /> Turn it on for every site
      </label>
      {sites
        .filter((site) => !EVERY_SITE.includes(site))
        .map((site) => (
          <div class="spread">
            {site.replace("/*", "")}
            <button class="link" onClick={() => void removeSites([site], server)}>
              Turn off
            </button>
          </div>
        ))}
    </section>
  );
}

function Data({ server }: { server: string }) {
  const sites = useStored<string[]>("local", "sites") ?? [];
  const [step, setStep] = useState<"idle" | "asking" | "cleared">("idle");
  const [run, problem] = useAction();
  const clear = async () => {
    await askWorker("forgetAll");
    await removeSites([...sites, patternOf(server)], DEFAULTS.address);
    setStep("cleared");
  };
  return (
    <section class="card">
      <h2>Your data</h2>
      <p>
        This browser keeps your history, these options and your sites. The server keeps its own record of each check.
      </p>
      <div class="actions">
        {step !== "asking" && <button onClick={() => setStep("asking")}>Clear my data</button>}
        {step === "asking" && (
          <button class="primary" onClick={() => run(clear())}>
            Yes, clear it all
          </button>
        )}
        {step === "asking" && <button onClick={() => setStep("idle")}>Keep it</button>}
        {step === "cleared" && <span role="status">Cleared.</span>}
      </div>
      <Problem>{problem}</Problem>
    </section>
  );
}

render(<Options />, document.body);
