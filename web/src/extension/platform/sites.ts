// The sites where the reader has turned the tooltip on.

/** A pattern has no port, and so covers them all. */
export function patternOf(address: string): string {
  const { protocol, hostname } = new URL(address);
  return `${protocol}//${hostname}/*`;
}

export const EVERY_SITE = ["http://*/*", "https://*/*"];

export async function loadSites(): Promise<string[]> {
  return (await chrome.storage.local.get<{ sites?: string[] }>("sites")).sites ?? [];
}

export const covers = (sites: string[], address: string) =>
  address.startsWith("http") && sites.some((site) => site === patternOf(address) || EVERY_SITE.includes(site));

/** Must be called before any await, since the browser asks the reader. */
export async function addSites(origins: string[]): Promise<void> {
  if (!(await chrome.permissions.request({ origins }))) return;
  await chrome.storage.local.set({ sites: [...new Set([...(await loadSites()), ...origins])] });
}

export async function removeSites(patterns: string[], server: string): Promise<void> {
  await chrome.storage.local.set({ sites: (await loadSites()).filter((site) => !patterns.includes(site)) });
  const needed = [patternOf(server), ...(chrome.runtime.getManifest().host_permissions as string[])];
  await chrome.permissions.remove({ origins: patterns.filter((site) => !needed.includes(site)) });
}
