// The frame of both front ends: a header, and a view chosen by the URL's fragment.

import { clockReady } from "./clock.js";
import { fill, h } from "./dom.js";
import { actionButton } from "./form.js";
import { language, switchLanguage, translator } from "./i18n.js";
import { currentUser, onUserChange } from "./session.js";
import { signIn, signOut } from "./signin.js";
import { onConnectionChange } from "./socket.js";
import { emptyState, load } from "./states.js";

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
 * @param {string} app.name
 * @param {Record<string, View>} app.routes by path, such as `/sales/:id`
 * @param {() => [path: string, label: string][]} app.links the navigation for the current user
 * @param {boolean} [app.canRegister]
 * @param {string[]} [app.publicRoutes] those whose view stays up when someone signs in
 * @returns {() => Promise<void>} shows the current view afresh
 */
export function startApp({ name, routes, links, canRegister, publicRoutes = [] }) {
  const header = h("div", { class: "bar" });
  const offline = h("p", { class: "offline", role: "status" });
  const main = h("main", { tabindex: -1 });
  const skip = h("button", { class: "skip button", onclick: () => main.focus() }, t("skip"));
  document.body.prepend(skip, h("header", { class: "top" }, header, offline), main);

  let leave = new AbortController();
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
      h("a", { class: "brand", href: "#/" }, name),
      h("nav", {}, links().map(([to, label]) => h("a", { href: `#${to}`, "aria-current": to === path && "page" }, label))),
      h(
        "div",
        { class: "account" },
        user && h("bdi", { class: "nickname" }, user.nickname),
        h("button", { class: "link", lang: other.lang, onclick: switchLanguage }, other.label),
        user
          ? actionButton(t("signOut"), signOut, { class: "link" })
          : actionButton(t("signIn"), () => signIn({ canRegister }), { class: "button small" }),
      ),
    );
  }

  async function show() {
    leave.abort();
    const { signal } = (leave = new AbortController());
    const { route, id, params } = locate();
    const view = routes[route] ?? (() => emptyState(t("notFound"), undefined, h("a", { class: "button", href: "#/" }, t("home"))));
    drawHeader();
    await load(main, () => clockReady().then(() => view({ id, params, signal })), signal);
    document.title = [main.querySelector("h1")?.textContent, name].filter(Boolean).join(" · ");
  }

  addEventListener("hashchange", () => {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
    void show();
  });
  onUserChange(() => {
    const staysUp = !user && publicRoutes.includes(locate().route);
    user = currentUser();
    if (staysUp) drawHeader();
    else void show();
  });
  onConnectionChange((connected) => (offline.textContent = connected ? "" : t("offline")));
  void show();
  return show;
}
