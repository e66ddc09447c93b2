// Who is at the desk, and what the installation knows.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Schemas } from "../shared/types";

const ROLES = ["anonymous", "reader", "editor", "admin"] as const;

export type Role = (typeof ROLES)[number];

export interface Session {
  me: Schemas["Me"];
  overview: Schemas["Overview"];
  /** Loads both again. */
  refresh: () => Promise<unknown>;
}

export const SessionContext = createContext<Session | null>(null);

export const isAtLeast = (role: Role, wanted: Role) => ROLES.indexOf(role) >= ROLES.indexOf(wanted);

export function useSession(): Session & { may: (role: Role) => boolean } {
  const session = useContext(SessionContext) as Session;
  return { ...session, may: (role) => isAtLeast(session.me.role, role) };
}

export const whoSees = (role: Role) =>
  isAtLeast(role, "editor") ? "The whole desk sees your checks." : "Only you see your checks, unless you dispute one.";
