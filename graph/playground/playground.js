// @ts-check
// Starts GraphiQL, and carries the token and ids from each answer into its
// Headers and Variables editors, so that the walkthrough needs no copying.

/**
 * @typedef {{ getValue(): string, setValue(text: string): void }} Editor
 * @typedef {{ headerEditor?: Editor | null, variableEditor?: Editor | null }} Editors
 * @typedef {{ id?: string, status?: string }} Listed
 * @typedef {{ session?: { accessToken?: string } | null }} SessionPayload
 * @typedef {{ id?: string, order?: Listed | null }} Purchase
 * @typedef {object} Data The root fields from which something is carried over.
 * @property {SessionPayload} [login]
 * @property {SessionPayload} [register]
 * @property {SessionPayload} [refreshSession]
 * @property {{ nodes?: Listed[] }} [sales]
 * @property {{ path?: string | null }} [requestPath]
 * @property {{ purchase?: Purchase | null }} [purchase]
 * @property {Purchase} [orderResult]
 * @property {Purchase | null} [purchaseResult]
 * @property {{ nodes?: Listed[] }} [myOrders]
 * @typedef {{ data?: Data | null }} Answer
 * @typedef {(params: object, options?: object) => Promise<Answer | AsyncIterable<Answer>>} Fetcher
 */

/**
 * The parts that this page uses of what the CDN's scripts put on window.
 * @typedef {object} Libraries
 * @property {{ createElement(type: unknown, props?: object | null, ...children: unknown[]): unknown }} React
 * @property {{ createRoot(container: Element): { render(element: unknown): void } }} ReactDOM
 * @property {{
 *   Logo: unknown,
 *   createFetcher(options: object): Fetcher,
 *   React: { useEditorContext(): Editors },
 * }} GraphiQL
 */
const { React, ReactDOM, GraphiQL } = /** @type {Window & Partial<Libraries>} */ (window);

/** @type {Editors} */
let editors = {};

/**
 * Sets keys of the JSON object in an editor, and keeps its other keys.
 * @param {Editor | null | undefined} editor
 * @param {Record<string, string | null | undefined>} values Missing ones change nothing.
 */
function fillIn(editor, values) {
  const found = Object.entries(values).filter(([, value]) => value);
  if (!editor || found.length === 0) return;
  let current;
  try {
    current = JSON.parse(editor.getValue().trim() || "{}");
  } catch {
    return; // Someone is in the middle of typing; leave their text alone.
  }
  editor.setValue(JSON.stringify({ ...current, ...Object.fromEntries(found) }, null, 2));
}

/** @param {Answer} answer */
function remember({ data }) {
  if (!data) return;
  const token = (data.login ?? data.register ?? data.refreshSession)?.session?.accessToken;
  fillIn(editors.headerEditor, { Authorization: token && `Bearer ${token}` });

  const sales = data.sales?.nodes;
  const purchase = data.purchase?.purchase ?? data.orderResult ?? data.purchaseResult;
  const order = purchase?.order ?? data.myOrders?.nodes?.find(({ status }) => status === "UNPAID");
  fillIn(editors.variableEditor, {
    saleId: (sales?.find(({ status }) => status === "OPEN") ?? sales?.[0])?.id,
    path: data.requestPath?.path,
    purchaseId: purchase?.id,
    orderId: order?.id,
  });
}

/**
 * Not a generator, whose return() would wait for the next event: the stop
 * button has to end a quiet subscription at once.
 * @param {AsyncIterable<Answer>} answers
 * @returns {AsyncIterableIterator<Answer>}
 */
function rememberEach(answers) {
  const iterator = answers[Symbol.asyncIterator]();
  return {
    async next() {
      const step = await iterator.next();
      if (!step.done) remember(step.value);
      return step;
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/**
 * @param {Fetcher} fetcher
 * @returns {Fetcher}
 */
function remembering(fetcher) {
  return async (params, options) => {
    const result = await fetcher(params, options);
    if (Symbol.asyncIterator in result) return rememberEach(result);
    remember(result);
    return result;
  };
}

const container = document.getElementById("graphiql");

// Without the libraries the page keeps its notice, and the walkthrough as plain text.
if (container && React && ReactDOM && GraphiQL) {
  const url = new URL("/graphql", location.href).href;
  // It sends the Headers editor's contents in connection_init, so sockets get the same token.
  const fetcher = GraphiQL.createFetcher({
    url,
    subscriptionUrl: url.replace(/^http/, "ws"),
    enableIncrementalDelivery: false,
  });
  // Only a component inside GraphiQL can reach the editors.
  const Title = () => {
    editors = GraphiQL.React.useEditorContext();
    return "seckill";
  };
  const props = {
    fetcher: remembering(fetcher),
    defaultQuery: document.getElementById("walkthrough")?.textContent,
    defaultEditorToolsVisibility: "variables",
    // A reload keeps the edits and the token. A new tab starts afresh on the walkthrough.
    storage: sessionStorage,
    shouldPersistHeaders: true,
  };
  const logo = React.createElement(GraphiQL.Logo, null, React.createElement(Title));
  ReactDOM.createRoot(container).render(React.createElement(GraphiQL, props, logo));
}
