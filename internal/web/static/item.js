import { drawList, keepingPlace } from "./live.js";
import { api, make, word } from "./shared.js";

/** @typedef {{label: string, text: string}} Fact */
/** @typedef {{id: string, type: string, mark: string, title: string, why: string, red: boolean, pinned: boolean, facts?: Fact[]}} Row */
/** @typedef {{heading: string, failed: boolean, file: string, text: string, cut: boolean, missing: boolean}} Run */
/** @typedef {{n: number, at: string, what: string, text: string, run?: Run}} Event */

/**
 * Draws an item's row, which unfolds to its history. An old row keeps what is unfolded.
 * @param {Row} row @param {HTMLElement} [old] @returns {HTMLElement}
 */
export function drawRow(row, old) {
  const head = [
    row.mark && make("span.mark", {}, row.mark),
    make("span.words", {}, make("span.name", {}, row.title),
      make(row.red ? "small.red" : "small", {}, row.type !== "request" && make("span.id", {}, row.id), row.type !== "request" && row.why && " · ", row.why)),
  ].filter(Boolean);
  if (row.type === "request") return make("li", {}, make("div.head", {}, ...head));
  const item = old ?? make("li", {},
    make("details.item", { ontoggle: (/** @type {ToggleEvent} */ event) => loadItem(event.target) }, make("summary.head", {}), make("div.story", {}, make("div", {}), make("ol", {}), make("p.note", {}))));
  item.firstChild.dataset.id = row.id;
  const summary = item.querySelector("summary");
  summary.replaceChildren(...head);
  item.querySelectorAll(":scope > dl, :scope > details > dl").forEach((facts) => facts.remove());
  if (row.facts) { // one copy for each state of the row, so that they stay above its history
    summary.after(drawFacts(row.facts));
    item.append(drawFacts(row.facts));
  }
  return item;
}

/** @param {Fact[]} facts @returns {HTMLElement} */
export function drawFacts(facts) {
  return make("dl.facts-list", {}, ...facts.flatMap((fact) => [make("dt", {}, fact.label), make("dd", {}, fact.text)]));
}

/** Brings each unfolded item up to date. @returns {Promise<unknown>} */
export function loadOpenItems() {
  return Promise.all([...document.querySelectorAll("details.item[open]")].map(loadItem));
}

/** @param {HTMLDetailsElement} details */
async function loadItem(details) {
  if (!details.open) return;
  const [facts, history, note] = details.querySelector(".story").children;
  try {
    /** @type {{facts: Fact[], history: Event[], earlier: number}} */
    const item = await api(`/api/items/${encodeURIComponent(details.dataset.id)}`);
    const latest = history.children.length === 0 && item.history.find((event) => event.run);
    keepingPlace(() => {
      drawList(facts, item.facts.length > 0 ? [item.facts] : [], () => "facts", drawFacts);
      drawList(history, item.history, (event) => String(event.n), (event, old) => drawEvent(event, event === latest || Boolean(old?.querySelector("[open]"))));
      note.textContent = item.earlier > 0 ? word("earlier", item.earlier) : "";
    });
  } catch (error) {
    note.textContent = error.message;
  }
}

/** @param {Event} event @param {boolean} open @returns {HTMLElement} */
function drawEvent({ at, what, text, run }, open) {
  return make("li", {}, make("span.note", {}, at), make("p", {}, what, text && `: ${text}`),
    run && make("details.proof", { open },
      make(run.failed ? "summary.red" : "summary", {}, run.heading),
      run.text && make("pre", {}, run.text),
      (run.missing || run.cut) && make("p.note", {}, word(run.missing ? "run-missing" : "run-cut", run.file))));
}
