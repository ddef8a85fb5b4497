// The signed-in user, shared by every tab.

import { deviceStorage } from "./storage.js";

/** @typedef {{id: string, nickname: string, phone: string | null, role: "BUYER" | "MERCHANT" | "OPERATOR"}} User */
/** @typedef {{accessToken: string, refreshToken: string, user: User}} Session */

export const USER_FIELDS = "id nickname phone role";
export const SESSION_FIELDS = `accessToken refreshToken user { ${USER_FIELDS} }`;

const changes = new EventTarget();

/** @returns {Session | null} */
export const currentSession = () => (endedUser() ? null : deviceStorage.get("session"));

/** @returns {User | null} */
export const currentUser = () => currentSession()?.user ?? null;

/**
 * The user whose session the server has ended, until someone signs in or declines to.
 * @returns {User | null}
 */
export const endedUser = () => deviceStorage.get("session")?.ended ?? null;

/** @param {Session | {ended: User} | null} session */
export function setSession(session) {
  deviceStorage.set("session", session);
  announce();
}

/**
 * A token that has ended still tells `login` that this device has been the account's, which a stranger's guesses cannot lock out.
 * @param {string} accessToken
 */
export const keepEndedToken = (accessToken) => deviceStorage.set("lastToken", accessToken);

/** @returns {string | null} */
export const endedToken = () => deviceStorage.get("lastToken");

/**
 * Calls back when someone signs in or out, in any tab, their role changes, or their session ends.
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export function onUserChange(listener, signal) {
  changes.addEventListener("user", listener, { signal });
}

/** After a session has ended, waits until someone has signed in or declined to. */
export async function signInSettled() {
  while (endedUser()) await new Promise((resolve) => changes.addEventListener("user", resolve, { once: true }));
}

const identity = () => `${currentUser()?.id} ${currentUser()?.role} ${endedUser()?.id}`;
let announced = identity();

function announce() {
  if (announced === identity()) return;
  announced = identity();
  changes.dispatchEvent(new Event("user"));
}

addEventListener("storage", announce);
