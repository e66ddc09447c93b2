// The gateway's routes.

import type { Check, CheckDetails, CheckRequest, ModelChoice, Schemas } from "../../shared/types";
import { asSentence } from "../../shared/wording";

/** Chrome stops a worker whose request takes 30 s. */
const PATIENCE_MS = 15_000;

export interface Server {
  address: string;
  token: string;
}

export class GatewayError extends Error {
  constructor(
    message: string,
    /** Null when nothing answered. */
    readonly status: number | null = null,
    readonly retryAfter: number | null = null,
  ) {
    super(message);
  }

  get passing(): boolean {
    return this.status === null || this.status >= 500;
  }
}

export async function submit(server: Server, request: CheckRequest, key: string): Promise<string> {
  const accepted = await call<{ check_id: string }>(server, "POST", "v1/checks", request, { "Idempotency-Key": key });
  return accepted.check_id;
}

export const getCheck = (server: Server, id: string) => call<Check>(server, "GET", `v1/checks/${id}`);

export const getDetails = (server: Server, id: string) => call<CheckDetails>(server, "GET", `v1/checks/${id}/details`);

export const cancelCheck = (server: Server, id: string) => call<Check>(server, "DELETE", `v1/checks/${id}?erase=false`);

export const getOverview = (server: Server) => call<Schemas["Overview"]>(server, "GET", "v1/overview");

export const followHeadlines = (server: Server) => call<Schemas["Feed"][]>(server, "POST", "v1/feeds/headlines", {});

export const dispute = (server: Server, claimId: string, note: string) =>
  call<null>(server, "POST", `v1/claims/${claimId}/dispute`, { note });

export async function listModels(server: Server): Promise<ModelChoice[]> {
  return (await call<{ models: ModelChoice[] }>(server, "GET", "v1/models")).models;
}

/** Where no token is needed, this shows that the extension has been given access to the server. */
export async function streamToken(server: Server): Promise<string> {
  return server.token || (await call<{ token: string }>(server, "POST", "auth/ticket", {})).token;
}

/** Gives an API key, which lasts until it is revoked. The password is not kept. */
export async function signIn(address: string, email: string, password: string): Promise<string> {
  const { token } = await call<{ token: string }>({ address, token: "" }, "POST", "auth/login", { email, password });
  return (await call<{ key: string }>({ address, token }, "POST", "auth/keys", { name: "Browser extension" })).key;
}

async function call<Reply>(server: Server, method: string, path: string, body?: object, extra = {}): Promise<Reply> {
  const token = server.token ? { Authorization: `Bearer ${server.token}` } : undefined;
  const response = await fetch(`${server.address}/${path}`, {
    method,
    headers: { "Content-Type": "application/json", ...token, ...extra },
    body: body && JSON.stringify(body),
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch((error: Error) => {
    const how = error.name === "TimeoutError" ? "did not answer in time" : "cannot be reached";
    throw new GatewayError(`The server ${how}.`);
  });
  if (response.status === 204) return null as Reply;
  const reply = (await response.json().catch(() => null)) as (Reply & { detail?: unknown }) | null;
  if (response.ok && reply) return reply;
  const retryAfter = Number(response.headers.get("Retry-After")) || null;
  throw new GatewayError(reason(response.status, reply?.detail), response.status, retryAfter);
}

function reason(status: number, detail: unknown): string {
  if (status === 401 && String(detail).includes("token"))
    return "The server needs a valid token. Sign in, in the options.";
  if (typeof detail !== "string") return `That address answered ${status}, and not as claimstream does.`;
  return asSentence(detail);
}
