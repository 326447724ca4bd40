import { api, empty, make, toast, word } from "./shared.js";

/** @typedef {{id: string, title: string, why: string}} Item */
/** @typedef {{start: string, closed: number, proved: number} & Record<string, number>} Week */

/** @param {HTMLElement} main */
export function showToday(main) {
  const body = make("div", { id: "today" });
  const load = async () => body.replaceChildren(...draw(await api("/api/today")));
  const refresh = () => load().then(() => toast(word("refreshed")), (error) => toast(error.message, true));
  main.append(make("div.heading", {}, make("h1", {}, word("today")), make("button", { id: "refresh", onclick: refresh }, word("refresh"))), body);
  load().catch((error) => body.replaceChildren(empty(error.message)));
}

/**
 * @param {{cards: {kind: string, html: string[]}[], queue: Item[], hidden: number, ended: Item[],
 *   watches: {status: string, text: string}[], weeks: Week[], tick_overdue: boolean}} today
 * @returns {HTMLElement[]}
 */
function draw(today) {
  const section = (/** @type {string} */ name, /** @type {Node[]} */ ...content) => make("section", {}, make("h2", {}, word(name)), ...content);
  const list = (/** @type {HTMLElement[]} */ rows, /** @type {string} */ none) => (rows.length ? make("ul.rows", {}, ...rows) : make("p.note.box", {}, word(none)));
  const colour = (/** @type {string} */ status) => ({ ok: "running", "": "quiet" })[status] ?? "error";
  return [
    today.tick_overdue && make("p.banner", {}, word("overdue")),
    // The server has escaped the cards' HTML, as it does for Telegram.
    make("div.cards", {}, ...today.cards.map((card) => make("article.box", {},
      ...card.html.map((innerHTML) => make(innerHTML.startsWith(" ") ? "p.under" : "p", { innerHTML })), card.html.length === 0 && make("p.note", {}, word("silent"))))),
    make("div.columns", {},
      make("div", {},
        section("queue", list(today.queue.map(item), "none-open"), today.hidden > 0 && make("p.note", {}, word("hidden", today.hidden))),
        today.ended.length > 0 && section("ended", list(today.ended.map(item), ""))),
      make("div", {},
        section("watches", list(today.watches.map((watch) => make("li.watch", {}, make(`span.dot.${colour(watch.status)}`, {}), watch.text)), "none-watched")),
        section("weeks", plot(today.weeks)))),
  ].filter(Boolean);
}

/** @param {Item} it @returns {HTMLElement} */
function item(it) {
  const story = make("p.story", {});
  const ontoggle = () => api(`/api/items/${it.id}`).then(({ html }) => (story.innerHTML = html), (error) => (story.textContent = error.message));
  return make("li", {}, make("details", { ontoggle }, make("summary", {}, make("span", {}, it.title), make("small", {}, `${it.id} · ${it.why}`)), story));
}

/** The plot is the head of a table, so that its figures can be read too. @param {Week[]} weeks @returns {HTMLElement} */
function plot(weeks) {
  if (weeks.every((week) => Object.values(week).every((value) => typeof value === "string" || value === 0))) {
    return make("p.note.box", {}, word("none-weeks"));
  }
  const most = Math.max(1, ...weeks.map((week) => week.closed));
  const piece = (/** @type {string} */ kind, /** @type {number} */ count) => {
    const bar = make(`div.${kind}`, {});
    bar.style.height = `${(96 * count) / most}px`;
    return bar;
  };
  const day = (/** @type {Week} */ week) => `${week.start.slice(8, 10)}.${week.start.slice(5, 7)}`;
  const legend = (/** @type {string} */ kind) => make("span", {}, make(`i.${kind}`, {}), word(kind));
  const rows = ["proved", "asks_by_default", "defaults_undone", "promises_kept", "promises_broken", "messages"];
  return make("div.box", {},
    make("p.legend", {}, legend("proved"), legend("unproved")),
    make("table", {},
      make("thead", {},
        make("tr.bars", {}, ...weeks.map((week) => make("td", {}, String(week.closed), piece("unproved", week.closed - week.proved), piece("proved", week.proved)))),
        make("tr", {}, ...weeks.map((week) => make("th", { scope: "col" }, day(week))))),
      ...rows.map((name) => make("tbody", {},
        make("tr", {}, make("th", { scope: "rowgroup", colSpan: weeks.length }, word(name))),
        make("tr", {}, ...weeks.map((week) => make(week[name] ? "td" : "td.note", {}, String(week[name]))))))));
}
