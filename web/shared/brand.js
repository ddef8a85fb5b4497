// What the server has written into the page about the shop.

const { shopName = "", shopLogo = "", providerSignIn } = document.documentElement.dataset;

/** Each is empty if the shop has not set it. */
export { shopLogo, shopName };

/** Whether the pages sign in at the shop's identity provider. */
export const hasProviderSignIn = providerSignIn === "true";
