import { drawFacts, drawRow, loadOpenItems } from "./item.js";
import { drawList, follow, keepingPlace } from "./live.js";
import { api, make, one, word } from "./shared.js";
import { plot } from "./weeks.js";

/** @typedef {import("./item.js").Row} Row */
/** @typedef {{key: string, what: string, risk: string, fix: string, detail?: string[], since: string, unsent: boolean}} Alert */
/** @typedef {{key: string, program: string, project: string, name: string, state: string, doing: string, needs_owner: boolean, tasks: Row[]}} Agent */
/** @typedef {{kind: string, html: string[], preview: boolean, sent: string}} Card */
/** @typedef {{offset: number, limit: number, total: number}} Span */
/** @typedef {{rows: Row[], total: number}} List */
/**
 * @typedef {{faults: Alert[], ledger_unread: boolean, orders: string[], projects: string[], taken: Row[], alerts: Alert[], trouble: List,
 *   agents: Agent[], inbox: List, queue: Row[], found: Row[], tasks: Span, ended: Row[], ends: Span, cards: Card[],
 *   watches: {status: string, text: string}[], weeks: import("./weeks.js").Week[]}} Today
 */

const perPage = "15";
const longestSearch = 300; // characters, so that it is within the route's limit in bytes
/** The sections that have a tile, and the word on each. */
const tiles = { needs: "needs", wrong: "wrong", agents: "agents", next: "next", inbox: "count-inbox" };
let drawnFor = ""; // the query
let asked = 0; // only the newest request may draw
/** @type {() => Promise<void>} */
let reload;

/** @param {HTMLElement} main */
export function showToday(main) {
  const section = (/** @type {string} */ id, /** @type {string[]} */ ...lists) => make("section", { id },
    make("h2", {}, word(id)), ...lists.map((list) => make(`ul.rows.${list}`, {})), make("p.note.none", {}));
  const paged = (/** @type {HTMLElement} */ list, /** @type {string} */ name) => {
    const turn = (/** @type {string} */ label) => make(`button.${label}`, {
      onclick: (/** @type {MouseEvent} */ event) => go({ [name]: event.currentTarget.value }).then(() => list.scrollIntoView()),
    }, word(label));
    list.append(make("div.paging", {}, turn("previous"), make("span", {}), turn("following")));
    return list;
  };
  const search = make("input", { type: "search", id: "search", maxLength: longestSearch, placeholder: word("find"), ariaLabel: word("find"), oninput: () => go({ q: search.value, offset: "", older: "" }, true) });
  const showQuery = () => (search.value = new URLSearchParams(location.search).get("q") ?? "");
  main.append(make("div", { id: "today", hidden: true },
    make("ul", { id: "faults" }), make("div", { id: "orders" }),
    make("nav.counts", {}, ...Object.entries(tiles).map(([id, name]) => make("a", { href: `#${id}`, id: `count-${id}` }, make("strong", {}), word(name)))),
    make("div.chips", { id: "projects" }),
    make("div.columns", {},
      make("div", {}, section("needs", "waiting", "asks"), section("wrong", "own", "alerts", "trouble"), section("promises", "open")),
      make("div", {}, section("agents", "list"), section("inbox", "list"), make("div.search", {}, search), paged(section("next", "found", "tasks"), "offset")),
      make("div", {}, paged(section("closed", "list"), "older"), section("cards", "list"), section("watches", "list")),
      make("section", { id: "weeks" }, make("h2", {}, word("weeks")), make("div", {})))));
  one("#needs").append(make("h3", {}, word("taken")), make("ul.rows.taken", {}));
  addEventListener("popstate", () => (showQuery(), reload()));
  showQuery();
  reload = follow(load, 2000);
}

/** The search, the project and the pages live in the address. @param {Record<string, string>} change @param {boolean} [typing] */
function go(change, typing = false) {
  const query = new URLSearchParams(location.search);
  Object.entries(change).forEach(([name, value]) => (value && value !== "0" || name === "q" && value ? query.set(name, value) : query.delete(name)));
  history[typing ? "replaceState" : "pushState"](null, "", `${location.pathname}${query.size > 0 ? "?" : ""}${query}`);
  return reload();
}

async function load() {
  const query = new URLSearchParams(location.search);
  const mine = ++asked;
  query.set("limit", perPage);
  const today = await api(`/api/today?${query}`);
  if (mine !== asked) return;
  keepingPlace(() => {
    draw(today, query);
    if (drawnFor === String(query)) return;
    document.querySelectorAll("[data-left] details.item").forEach((row) => (row.open = false)); // the reader has turned away from them
    draw(today, query);
  });
  drawnFor = String(query);
  await loadOpenItems();
}

/**
 * @template T @param {string} selector @param {T[]} items @param {(item: T) => string} key @param {(item: T, old?: HTMLElement) => HTMLElement} drawItem
 * @returns {number} how many rows it shows
 */
function fill(selector, items, key, drawItem) {
  drawList(one(selector), items, key, drawItem);
  one(selector).hidden = one(selector).children.length === 0;
  return one(selector).children.length;
}

/** @param {Today} today @param {URLSearchParams} query */
function draw(today, query) {
  const rows = (/** @type {string} */ selector, /** @type {Row[]} */ list) => fill(selector, list, (row) => row.id, drawRow);
  const say = (/** @type {string} */ id, /** @type {string | false} */ text) => Object.assign(one(`#${id} > .none`), { textContent: text || "", hidden: !text });
  const rest = (/** @type {List} */ list) => list.total > list.rows.length && word("and-more", list.total - list.rows.length);
  const none = (/** @type {string} */ name) => word(query.get("q") ? "none-found" : name);
  const pinned = (/** @type {string} */ type) => today.queue.filter((row) => row.pinned && row.type === type);

  one("#today").hidden = false;
  fill("#faults", today.faults, (fault) => fault.key, drawAlert);
  fill("#orders", today.orders, String, (order) => make("p.banner", {}, order));
  one(".columns").hidden = one(".counts").hidden = today.ledger_unread;
  const project = query.get("project") ?? "";
  const projects = [...new Set(["", ...today.projects, project])].map((name) => ({ name, chosen: name === project }));
  fill("#projects", projects.length > 2 || project ? projects : [], ({ name }) => name, drawChip);

  const waiting = today.agents.filter((agent) => agent.needs_owner).map((agent) => ({ ...agent, tasks: [] }));
  const needs = waiting.length + pinned("ask").length;
  fill("#needs .waiting", waiting, (agent) => agent.key, drawAgent);
  rows("#needs .asks", pinned("ask"));
  one("#needs > h3").hidden = rows("#needs .taken", today.taken) === 0;
  say("needs", needs === 0 && word("none-needs"));
  const wrong = today.faults.length + today.alerts.length + today.trouble.total;
  fill("#wrong .own", today.faults, (fault) => fault.key, ({ what }) => drawAlert({ what })); // their fixes are at the top
  fill("#wrong .alerts", today.alerts, (alert) => alert.key, drawAlert);
  fill("#wrong .trouble", today.trouble.rows, (row) => row.id + row.mark, drawRow); // a task can be in two kinds of it
  say("wrong", wrong === 0 ? word("none-wrong") : rest(today.trouble));
  one("#promises").hidden = rows("#promises .open", pinned("promise")) === 0;
  say("agents", fill("#agents .list", today.agents, (agent) => agent.key, drawAgent) === 0 && word("none-agents"));
  one("#inbox").hidden = one("#count-inbox").hidden = rows("#inbox .list", today.inbox.rows) === 0;
  say("inbox", rest(today.inbox));
  const next = today.found.length + today.tasks.total;
  rows("#next .found", today.found);
  rows("#next .tasks", today.queue.filter((row) => !row.pinned));
  say("next", next === 0 && none("none-next"));
  drawPaging("#next", today.tasks);
  say("closed", rows("#closed .list", today.ended) === 0 && none("none-closed"));
  drawPaging("#closed", today.ends);
  fill("#cards .list", today.cards, (card) => card.kind, drawCard);
  say("watches", fill("#watches .list", today.watches, (watch) => watch.text, drawWatch) === 0 && word("none-watched"));
  drawList(one("#weeks > div"), [today.weeks], () => "weeks", plot);

  for (const [id, count] of Object.entries({ needs, wrong, agents: today.agents.length, next, inbox: today.inbox.total })) {
    one(`#count-${id} strong`).textContent = String(count);
    one(`#count-${id}`).classList.toggle("some", count > 0);
  }
}

/** @param {{name: string, chosen: boolean}} project @param {HTMLElement} [old] @returns {HTMLElement} */
function drawChip({ name, chosen }, old) {
  const chip = old ?? make("button.chip", { onclick: () => go({ project: name, offset: "", older: "" }) }, name || word("all-projects"));
  return Object.assign(chip, { ariaPressed: String(chosen) });
}

/** @param {string} section @param {Span} span */
function drawPaging(section, { offset, limit, total }) {
  const [previous, place, following] = one(`${section} .paging`).children;
  previous.parentElement.hidden = total <= limit && offset === 0;
  Object.assign(previous, { value: Math.max(0, offset - limit), disabled: offset === 0 });
  Object.assign(following, { value: offset + limit, disabled: offset + limit >= total });
  place.textContent = `${offset + 1}–${Math.min(total, offset + limit)} ${word("of")} ${total}`;
}

/** @param {Partial<Alert>} alert @returns {HTMLElement} */
function drawAlert(alert) {
  const when = [alert.since && word("since", alert.since), alert.unsent && word("unsent")].filter(Boolean).join(" · ");
  return make("li.alert", {},
    make("div.head", {}, make("span.mark", {}, "⚠️"), make("span.words", {}, make("span.name", {}, alert.what), when && make("small", {}, when))),
    drawFacts([{ label: word("risk"), text: alert.risk }, { label: word("fix"), text: alert.fix }].filter((fact) => fact.text)),
    alert.detail && make("pre", {}, alert.detail.join("\n")));
}

/** @param {Agent} agent @param {HTMLElement} [old] @returns {HTMLElement} */
function drawAgent(agent, old) {
  const item = old ?? make("li.agent", {}, make("div.head", {}), make("ul", {}));
  const colour = agent.needs_owner ? "error" : { working: "running" }[agent.state] ?? "quiet";
  const name = [agent.program || word("an-agent"), agent.name && `(${agent.name})`].filter(Boolean).join(" ");
  item.firstChild.replaceChildren(make("span.mark", {}, make(`span.dot.${colour}`, {})), make("span.words", {},
    make("span.name", {}, agent.project && make("strong", {}, agent.project), agent.project && " › ", name),
    make(colour === "error" ? "small.red" : "small", {}, agent.doing)));
  drawList(item.lastChild, agent.tasks, (task) => task.id, drawRow);
  return item;
}

/** @param {Card} card @param {HTMLElement} [old] @returns {HTMLElement} */
function drawCard(card, old) {
  const item = old ?? make("li", {}, make("details", {}, make("summary.head", {}), make("div.story.card", {})));
  item.querySelector("summary").replaceChildren(make("span.words", {},
    make("span.name", {}, word(`card-${card.kind}`)), make("small", {}, card.preview ? word("card-preview") : word("card-sent", card.sent))));
  item.querySelector(".card").replaceChildren(...[
    card.preview && make("p.banner", {}, word("preview-note")),
    // The server has escaped the cards' HTML, as it does for Telegram.
    ...card.html.map((innerHTML) => make(innerHTML.startsWith(" ") ? "p.under" : "p", { innerHTML })),
    card.html.length === 0 && make("p.note", {}, word("silent")),
  ].filter(Boolean));
  return item;
}

/** @param {{status: string, text: string}} watch @returns {HTMLElement} */
function drawWatch({ status, text }) {
  const colour = { ok: "running", "": "quiet" }[status] ?? "error";
  return make("li.head", {}, make("span.mark", {}, make(`span.dot.${colour}`, {})), make("span.words", {}, text));
}
