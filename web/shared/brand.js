// What the server has written into the page about the shop.

const { shopName = "", shopLogo = "", callingCode = "", providerSignIn } = document.documentElement.dataset;

/** Each is empty if the shop has not set it. */
export { shopLogo, shopName };

/** The country code that a phone number gets if it is typed without one. */
export { callingCode };

/** Whether the pages sign in at the shop's identity provider. */
export const hasProviderSignIn = providerSignIn === "true";
