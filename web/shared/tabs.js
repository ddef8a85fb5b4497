// The header's links. Those that do not fit a phone's row wait behind a button.

import { fill, h } from "./dom.js";
import { translator } from "./i18n.js";

const t = translator({ more: ["More", "更多"] });

const TABS_IN_A_ROW = 5;

/**
 * @param {[path: string, label: string][]} links
 * @param {string} path that of the page
 */
export function tabs(links, path) {
  const all = links.map(([to, label]) => h("a", { href: `#${to}`, "aria-current": to === path && "page" }, label));
  const first = all.slice(0, TABS_IN_A_ROW - 1);
  const folds = matchMedia("(max-width: 46rem)").matches && all.length > TABS_IN_A_ROW && links.findIndex(([to]) => to === path) < first.length;
  const nav = h("nav", {}, folds ? [first, h("button", { class: "link", onclick: unfold }, t("more"))] : all);

  function unfold() {
    fill(nav, all);
    all[first.length].focus();
  }

  return nav;
}
