// What the signed-in person may do. It only decides what is shown and asked for: the server checks every call.

import { query } from "../shared/api.js";
import { currentSession, currentUser, setSession } from "../shared/session.js";

export const SCOPES = /** @type {const} */ (["CATALOG", "ORDERS", "PAYMENTS", "ENTRANTS"]);

/** @typedef {(typeof SCOPES)[number]} Scope */
/** @typedef {{scopes: Scope[], readOnly: boolean}} Grant */
/** @typedef {Grant & {active: boolean, merchant: {id: string, nickname: string}}} Staff */

export const STAFF = "scopes readOnly active merchant { id nickname }";

/** @type {{id: string, staff: Staff | null} | undefined} */
let lastRead;

/** The shop for which the person works, even if it is closed. */
export const employment = () => (lastRead && lastRead.id === currentUser()?.id && currentUser()?.role === "BUYER" ? lastRead.staff : null);

export const isOperator = () => currentUser()?.role === "OPERATOR";
export const isMerchant = () => currentUser()?.role === "MERCHANT";

/** Whether the role gives every scope, as it does to all but staff. */
export const hasAllRights = () => isOperator() || isMerchant();
export const hasRights = () => hasAllRights() || Boolean(employment()?.active);

/** @param {Scope} scope */
export const mayRead = (scope) => hasAllRights() || (hasRights() && Boolean(employment()?.scopes.includes(scope)));

/** @param {Scope} scope */
export const mayChange = (scope) => mayRead(scope) && !employment()?.readOnly;

/**
 * Rights change while a session lasts. A new role goes into the session, whose listeners draw the page again.
 * @returns {Promise<boolean>} whether the person's rights as staff have changed
 */
export async function readRights() {
  const { me } = await query(`query Rights { me { id role staff { ${STAFF} } } }`);
  const session = currentSession();
  if (!session || session.user.id !== me?.id) return false;
  const before = JSON.stringify(employment());
  lastRead = me;
  if (me.role !== session.user.role) setSession({ ...session, user: { ...session.user, role: me.role } });
  return before !== JSON.stringify(employment());
}
