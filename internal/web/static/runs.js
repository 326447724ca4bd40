import { api, empty, make, one, toast, word } from "./shared.js";

/** @typedef {{status: string, error?: string, quiet?: boolean}} Attempt */
/** @typedef {Attempt & {id: string, key: string, session?: string, title: string, agent?: string, attempts: number, latest?: Attempt, created: string}} Run */
/** @typedef {{runs: Run[], total: number, next_cursor?: string, counts: Record<string, number>, server: string, scanned?: string, now: string}} Page */

const statuses = ["", "running", "completed", "error", "aborted"];
let skew = 0; // the server's clock, less this device's
let asked = 0; // only the newest request may draw

/** @param {HTMLElement} main */
export function showRuns(main) {
  const action = (/** @type {string} */ name, /** @type {() => Promise<string>} */ act) =>
    make("button", { id: name, onclick: () => act().then(toast, (error) => toast(error.message, true)) }, word(name));
  main.append(
    make("div.heading", {}, make("h1", { id: "summary" }, word("runs")), make("div.actions", {},
      action("refresh", () => load().then(() => word("refreshed"))),
      action("rescan", () => api("/api/runs/rescan", {}).finally(load).then(({ scanned }) => word(scanned ? "rescanned" : "too-soon"))))),
    make("div.chips", { role: "group", ariaLabel: word("status") },
      ...statuses.map((status) => make("button.chip", { id: `chip-${status || "all"}`, onclick: () => go({ status }) }))),
    make("div", { id: "list" }));
  const show = () => load().catch((error) => one("#list").replaceChildren(empty(error.message)));
  addEventListener("popstate", show);
  one("#cancel").onclick = () => one("dialog").close();
  setInterval(tickAges, 1000);
  setInterval(() => document.hidden || one("dialog").open || load().catch(() => {}), 15_000);
  show();
}

/** The filter and the page live in the address. @param {Record<string, string>} query */
function go(query) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  history.pushState(null, "", search ? `/?${search}` : "/");
  load().then(() => scrollTo(0, 0), (error) => toast(error.message, true));
}

async function load() {
  const query = new URLSearchParams(location.search);
  const mine = ++asked;
  /** @type {Page} */
  const page = await api(`/api/runs?${query}`);
  if (mine !== asked) return;
  skew = Date.parse(page.now) - Date.now();
  const all = Object.values(page.counts).reduce((sum, count) => sum + count, 0);
  const status = query.get("status") ?? "";
  one("#summary").replaceChildren(`${word("tasks", all)} · `, make(`span.server.${page.server}`, {}, word(`server-${page.server}`)));
  one(".chips").hidden = all === 0;
  for (const name of statuses) {
    const chip = one(`#chip-${name || "all"}`);
    chip.replaceChildren(word(`chip-${name || "all"}`), make("span.count", {}, String(name ? page.counts[name] : all)));
    chip.ariaPressed = String(name === status);
  }
  const focused = document.activeElement?.id;
  one("#list").replaceChildren(...[
    page.server === "down" && all > 0 && make("p.banner", {}, `${word("stale")} `, age(page.scanned)),
    page.runs.length > 0 ? make("ul.runs", {}, ...page.runs.map(card)) : nothing(page, all),
    (page.next_cursor || query.has("cursor")) && make("div.paging", {},
      make("button", { id: "newest", disabled: !query.has("cursor"), onclick: () => go({ status }) }, word("newest")),
      make("span", {}, `${page.runs.length} / ${page.total}`),
      make("button", { id: "older", disabled: !page.next_cursor, onclick: () => go({ status, cursor: page.next_cursor }) }, word("older"))),
  ].filter(Boolean));
  document.getElementById(focused)?.focus({ preventScroll: true });
  tickAges();
}

/** @param {Page} page @param {number} all @returns {HTMLElement} */
function nothing(page, all) {
  if (all > 0) {
    return empty(word("none-status"), make("button", { onclick: () => go({}) }, word("show-all")));
  } else if (page.server === "down") {
    return empty(word("none-down"), make("p", {}, word("how-down")), make("code", {}, "opencode serve"));
  } else if (page.server === "unset") {
    return empty(word("none-yet"), make("p", {}, word("how-unset")), make("code", {}, '[runs]\nserver = "http://127.0.0.1:4096"'));
  }
  return empty(word("none-yet"), make("p", {}, word("how")), make("code", {}, word("how-example")));
}

/** @param {Attempt} attempt @returns {string} */
function standing(attempt) {
  return word(attempt.quiet ? "quiet" : attempt.status);
}

/** @param {Attempt} attempt @returns {HTMLElement} */
function dot(attempt) {
  return make(`span.dot.${attempt.quiet ? "quiet" : attempt.status}`, { ariaHidden: "true" });
}

/** @param {Run} run @returns {HTMLElement} */
function card(run) {
  const errors = new Set([run.error, run.latest?.error].filter(Boolean));
  return make("li.run", {},
    make("div.line", {}, dot(run), make("strong.key", {}, run.key), age(run.created)),
    make("p.title", {}, run.title),
    ...[...errors].map((error) => make("p.error", {}, error)),
    make("div.line", {},
      make("p.facts", {}, [run.agent, standing(run), word("attempt", run.attempts).replace(" ", "\u00a0")].filter(Boolean).join(" · "),
        run.latest && make("span.latest", {}, dot(run.latest), word("latest", standing(run.latest)))),
      run.session && make("button.resume", { id: `resume-${run.id}`, ariaLabel: `${word("resume")} ${run.key}`, onclick: () => openResume(run) }, word("resume"))));
}

/** @param {string} since @returns {HTMLElement} */
function age(since) {
  return make("time", { dateTime: since });
}

function tickAges() {
  for (const time of document.querySelectorAll("time")) {
    const seconds = Math.max(0, (Date.now() + skew - Date.parse(time.dateTime)) / 1000);
    const [unit, size] = [["days", 86400], ["hours", 3600], ["minutes", 60]].find(([, size]) => seconds >= size) ?? ["seconds", 1];
    time.textContent = word(unit, Math.floor(seconds / size));
  }
}

/** A resume goes to the newest session under the key, so that is the one shown. @param {Run} tapped */
async function openResume(tapped) {
  const newest = await api(`/api/runs?${new URLSearchParams({ key: tapped.key })}`).catch(() => ({ runs: [] }));
  /** @type {Run} */
  const run = newest.runs.find((other) => other.session) ?? tapped;
  const facts = { key: run.key, session: run.session, status: standing(run.latest ?? run), attempts: String(run.attempts), "last-error": run.latest?.error ?? run.error };
  one("dialog dl").replaceChildren(...Object.entries(facts).filter(([, value]) => value)
    .flatMap(([name, value]) => [make("dt", {}, word(name)), make(name === "last-error" ? "dd.error" : "dd", {}, value)]));
  one("#resume-text").value = word("prefill");
  one("dialog p.error").textContent = "";
  one("dialog form").onsubmit = async (event) => {
    event.preventDefault();
    one("#send").disabled = true;
    try {
      const path = /^\.+$/.test(run.key) ? "-" : encodeURIComponent(run.key);
      await api(`/api/runs/${path}/resume`, { key: run.key, text: one("#resume-text").value });
      one("dialog").close();
      toast(word("resumed", run.key));
    } catch (error) {
      one("dialog p.error").textContent = error.message; // the dialog stays, and so does the text
      toast(error.message, true);
    }
    one("#send").disabled = false;
    await load().catch(() => {});
  };
  one("dialog").showModal();
}
