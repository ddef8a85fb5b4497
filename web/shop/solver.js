// A worker that solves a proof of work, so that the page goes on ticking meanwhile.

/** @param {string} hex */
const bytes = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** @param {{nonce: string, salt: string, cost: number, keyLength: number, keyPrefix: string}} puzzle */
async function solve({ nonce, salt, cost, keyLength, keyPrefix }) {
  const prefix = bytes(keyPrefix);
  const password = new Uint8Array([...bytes(nonce), 0, 0, 0, 0]);
  const pbkdf2 = { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: cost };
  for (let counter = 0; ; counter++) {
    new DataView(password.buffer).setUint32(password.length - 4, counter);
    const material = await crypto.subtle.importKey("raw", password, "PBKDF2", false, ["deriveBits"]);
    const key = new Uint8Array(await crypto.subtle.deriveBits(pbkdf2, material, keyLength * 8));
    if (prefix.every((byte, i) => byte === key[i])) return String(counter);
  }
}

// A rejection alone would not reach the page's `onerror`.
onmessage = ({ data }) => solve(data).then((answer) => postMessage(answer), reportError);
