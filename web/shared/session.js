// The signed-in user, shared by every tab.

import { recall, remember } from "./storage.js";

/** @typedef {{id: string, nickname: string, phone: string | null, role: "BUYER" | "MERCHANT" | "OPERATOR"}} User */
/** @typedef {{accessToken: string, refreshToken: string, user: User}} Session */

export const SESSION_FIELDS = "accessToken refreshToken user { id nickname phone role }";

const changes = new EventTarget();

/** @returns {Session | null} */
export const currentSession = () => recall("session");

/** @returns {User | null} */
export const currentUser = () => currentSession()?.user ?? null;

/** @param {Session | null} session */
export function setSession(session) {
  // An ended token still tells `login` that this device has been the account's, which a stranger's guesses cannot lock out.
  if (!session && currentSession()) remember("lastToken", currentSession()?.accessToken);
  remember("session", session);
  announce();
}

/**
 * Calls back when someone signs in or out, in any tab, or their role changes.
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export function onUserChange(listener, signal) {
  changes.addEventListener("user", listener, { signal });
}

const identity = () => `${currentUser()?.id} ${currentUser()?.role}`;
let announced = identity();

function announce() {
  if (announced === identity()) return;
  announced = identity();
  changes.dispatchEvent(new Event("user"));
}

addEventListener("storage", announce);
