// Secrets, which the server shows once.

import { USER_ERRORS, mutate } from "../shared/api.js";
import { confirmed, openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { randomKey } from "../shared/draft.js";
import { form } from "../shared/form.js";
import { copyable } from "../shared/parts.js";
import { t } from "./words.js";

/** For a call whose repeat would make a second secret, or be refused. */
export const ONCE = { tries: 1 };

/**
 * @param {string} title
 * @param {string} secret
 * @param {string} [use] what to do with it
 */
export const showSecret = (title, secret, use) => openDialog(title, () => [h("p", {}, t("shownOnce")), copyable(secret), use && h("p", { class: "muted small" }, use)]);

/**
 * Shows a form in a dialog, and then the secret that `create` makes of it. That is shown even if the form was closed meanwhile.
 * @param {{title: string, label: string, create: (values: Record<string, string>) => Promise<string>, name: string, use: string}} options
 * @param {...import("../shared/dom.js").Child} children
 */
export function askForSecret({ title, label, create, name, use }, ...children) {
  return openDialog(title, (close) => {
    /** @param {Record<string, string>} values */
    async function submit(values) {
      const secret = await create(values);
      close();
      await showSecret(name, secret, use);
    }
    return form({ label, submit }, ...children);
  });
}

/** @param {string} [merchantId] by default the caller's own */
export async function rotatePassSecret(merchantId) {
  if (!(await confirmed(t("passSecret"), t("passSecretText"), t("makeSecret")))) return;
  const document = `mutation PassSecret($id: ID, $key: String) { rotatePassSecret(merchantId: $id, idempotencyKey: $key) { secret ${USER_ERRORS} } }`;
  const { secret } = await mutate(document, { id: merchantId, key: randomKey() });
  await showSecret(t("passSecret"), secret);
}
