// The frame of both front ends: a header, and a view chosen by the URL's fragment.

import { shopLogo, shopName } from "./brand.js";
import { clockReady } from "./clock.js";
import { fill, h } from "./dom.js";
import { actionButton } from "./form.js";
import { formatName } from "./format.js";
import { language, switchLanguage, translator } from "./i18n.js";
import { leavePage } from "./page.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { promptInPage } from "./prompts.js";
import { showSignInProblem } from "./provider.js";
import { currentUser, endedUser, onUserChange, setSession } from "./session.js";
import { signIn, signOut } from "./signin.js";
import { onConnectionChange } from "./socket.js";
import { emptyState, load } from "./states.js";
import { tabs } from "./tabs.js";

/** @import { Child } from "./dom.js" */

/**
 * Makes a page's content. `signal` ends when the reader leaves it, and `id` is what `:id` matched.
 * @typedef {(page: {id: string, params: URLSearchParams, signal: AbortSignal}) => Child | Promise<Child>} View
 */

const t = translator({
  signIn: ["Sign in", "登录"],
  signOut: ["Sign out", "退出"],
  skip: ["Skip to content", "跳到正文"],
  offline: ["Live updates are interrupted. Reconnecting…", "实时更新已中断，正在重新连接…"],
  notFound: ["There is no such page", "页面不存在"],
  home: ["Go to the start", "返回首页"],
});

/**
 * @param {object} app
 * @param {string} [app.name] what follows the shop's name
 * @param {Record<string, View>} app.routes by path, such as `/sales/:id`
 * @param {() => [path: string, label: string][]} app.links the navigation for the current user
 * @param {boolean} [app.staff] whether it is for merchants and operators
 * @param {string[]} [app.publicRoutes] those whose view stays up when someone signs in
 * @returns {{show: () => void, drawHeader: () => void}} for a change in what the user may do that the session does not show
 */
export function startApp({ name: part, routes, links, staff, publicRoutes = [] }) {
  const name = [shopName, part].filter(Boolean).join(" · ") || "seckill";
  const logo = shopLogo && h("img", { src: shopLogo, alt: "", onerror: (event) => (event.target.hidden = true) });
  const header = h("div", { class: "bar" });
  const offline = h("p", { class: "offline", role: "status" });
  const main = h("main", { tabindex: -1 });
  const skip = h("button", { class: "skip button", onclick: () => main.focus() }, t("skip"));
  document.body.prepend(skip, h("header", { class: "top" }, header, offline), main);

  let user = currentUser();

  function locate() {
    const [path, search] = (location.hash.slice(1) || "/").split("?");
    for (const route of Object.keys(routes)) {
      const match = path.match(`^${route.replace(":id", "([\\w-]+)")}/?$`);
      if (match) return { path, route, id: match[1] ?? "", params: new URLSearchParams(search) };
    }
    return { path, route: "", id: "", params: new URLSearchParams() };
  }

  function drawHeader() {
    const { path } = locate();
    const other = language === "zh" ? { lang: "en", label: "English" } : { lang: "zh-Hans", label: "中文" };
    fill(
      header,
      h("a", { class: shopName || shopLogo ? "brand own" : "brand", href: "#/" }, logo, h("bdi", {}, name)),
      tabs(links(), path),
      h(
        "div",
        { class: "account" },
        user && h("bdi", { class: "nickname" }, formatName(user)),
        h("button", { class: "link", lang: other.lang, onclick: switchLanguage }, other.label),
        user
          ? actionButton(t("signOut"), signOut, { class: "link" })
          : actionButton(t("signIn"), () => signIn({ staff }), { class: "button small" }),
      ),
    );
  }

  function show() {
    const signal = leavePage();
    const { route, id, params } = locate();
    const view = routes[route] ?? (() => emptyState(t("notFound"), undefined, h("a", { class: "button", href: "#/" }, t("home"))));
    drawHeader();
    void load(main, () => clockReady().then(() => view({ id, params, signal })), signal);
  }

  /** The view stays up meanwhile, so that it carries on if the same user comes back. */
  async function signInAgain() {
    await signIn({ staff });
    if (endedUser()) setSession(null);
  }

  addEventListener("hashchange", () => {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
    show();
  });
  onUserChange(() => {
    if (endedUser()) return void signInAgain();
    const before = user;
    user = currentUser();
    const staysUp = before ? before.id === user?.id && before.role === user.role : publicRoutes.includes(locate().route);
    if (staysUp) drawHeader();
    else show();
  });
  onConnectionChange((connected) => (offline.textContent = connected ? "" : t("offline")));
  new MutationObserver(() => {
    // An empty state is mostly part of a page. Where it is all of it, its heading is the page's.
    main.querySelector(":scope > .state > h2")?.setAttribute("aria-level", "1");
    const title = [main.querySelector("h1, h2")?.textContent, name].filter(Boolean).join(" · ");
    if (document.title !== title) document.title = title;
  }).observe(main, { childList: true, subtree: true });
  ignoreRepeatedPresses();
  promptInPage();
  show();
  void showSignInProblem().then(() => endedUser() && signInAgain());
  return { show, drawHeader };
}
