// The page to which the identity provider sends the browser back.

import { h } from "../shared/dom.js";
import { translator } from "../shared/i18n.js";
import { returnFromProvider } from "../shared/provider.js";

const t = translator({ signingIn: ["Signing you in…", "正在登录…"] });

document.body.prepend(h("main", {}, h("p", { class: "state", role: "status" }, t("signingIn"))));
void returnFromProvider();
