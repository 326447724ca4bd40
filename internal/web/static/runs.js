import { drawList, follow, keepingPlace } from "./live.js";
import { openResume, resumeNote, standing, updateResume } from "./resume.js";
import { api, empty, make, one, toast, word } from "./shared.js";
import { ignoreSecondTaps } from "./taps.js";

/** @typedef {{status: string, error?: string, quiet?: boolean, retrying?: boolean, retry_cause?: string}} Attempt */
/**
 * @typedef {Attempt & {id: string, key: string, session?: string, title: string, agent?: string, attempts: number,
 *   latest?: Attempt, direct?: number, has_newer?: boolean, other_keys?: string[], idempotency_keys?: string[], created: string}} Run
 */
/**
 * @typedef {{runs: Run[], total: number, all: number, offset: number, next_cursor?: string, counts: Record<string, number>,
 *   server: string, wrong_password?: boolean, scanned?: string, now: string, max_text: number}} Page
 */

const statuses = ["", "running", "completed", "error", "aborted", "quiet"];
let skew = 0; // the server's clock, less this device's
let asked = 0; // only the newest request may draw
/** The page in sight, and the address that it was asked for with. @type {{page: Page, search: string} | undefined} */
let shown;
/** @type {() => Promise<void>} */
let reload;

/** @param {HTMLElement} main */
export function showRuns(main) {
  let typing = 0;
  const search = make("input", {
    id: "runs-search", type: "search", placeholder: word("runs-search"), ariaLabel: word("runs-search"), value: chosen("search"),
    oninput: () => {
      clearTimeout(typing);
      typing = setTimeout(() => go({ status: chosen("status"), search: search.value.trim() }, Boolean(chosen("search"))), 200);
    },
  });
  main.append(
    make("div.heading", {},
      make("h1", { id: "summary" }, word("runs")),
      make("div.actions", {},
        make("button", { id: "refresh", onclick: refresh }, word("refresh")),
        make("button", { id: "rescan", onclick: rescan }, word("rescan")))),
    make("div", { id: "runs-filters", hidden: true },
      search,
      make("div.chips", { role: "group", ariaLabel: word("status") }, ...statuses.map((status) =>
        make("button.chip", { id: `chip-${status || "all"}`, onclick: () => go({ status, search: search.value.trim() }) })))),
    make("div", { id: "list" },
      make("p.banner", { id: "stale", hidden: true }),
      make("ul.runs", {}),
      make("div", { id: "no-runs" }),
      make("div.paging", { hidden: true },
        make("button", { id: "newest", onclick: () => turn("") }, word("newest")),
        make("span", { id: "range" }),
        make("button", { id: "older", onclick: () => turn(shown.page.next_cursor) }, word("older")))));
  addEventListener("popstate", () => {
    search.value = chosen("search");
    reload();
  });
  ignoreSecondTaps(one("dialog"));
  setInterval(tickAges, 1000);
  reload = follow(load, 5000);
}

/** The search, the filter and the page live in the address. @param {string} name @returns {string} */
function chosen(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** @param {Record<string, string>} query @param {boolean} [replace] makes no new step of the history */
function go(query, replace = false) {
  const search = new URLSearchParams(Object.entries({ ...query, limit: chosen("limit") }).filter(([, value]) => value)).toString();
  history[replace ? "replaceState" : "pushState"](null, "", location.pathname + (search && `?${search}`));
  reload();
}

/** @param {string} cursor */
function turn(cursor) {
  go({ status: chosen("status"), search: chosen("search"), cursor });
}

async function refresh() {
  await reload();
  if (one("#offline").hidden) toast(word("refreshed"));
}

async function rescan() {
  try {
    const { scanned } = await api("/api/runs/rescan", {});
    toast(word(scanned ? "rescanned" : "too-soon"));
  } catch (error) {
    toast(error.body.wrong_password ? word("none-password") : error.message, true);
  }
  await reload();
}

async function load() {
  const mine = ++asked;
  const { search } = location;
  const query = new URLSearchParams(search);
  query.set("latest", "true");
  /** @type {Page} */
  let page;
  try {
    page = await api(`/api/runs?${query}`);
  } catch (error) {
    if (error.status === 400 && search) { // an address that was mistyped or cut
      toast(error.message, true);
      history.replaceState(null, "", location.pathname);
      return load();
    }
    drawHeading(shown?.page, error.status === 0 ? "unreachable" : "unread");
    throw error;
  }
  if (mine !== asked) return;
  const turned = shown && shown.search !== search;
  shown = { page, search };
  skew = Date.parse(page.now) - Date.now();
  updateResume(page.runs);
  keepingPlace(() => draw(page));
  if (turned) scrollTo(0, 0);
}

/** @param {Page | undefined} page @param {string} server */
function drawHeading(page, server) {
  one("#summary").replaceChildren(`${page ? word("runs-count", page.all) : word("runs")} · `, make(`span.server.${server}`, {}, word(`server-${server}`)));
}

/** @param {Page} page */
function draw(page) {
  const server = page.server === "down" && page.wrong_password ? "password" : page.server;
  drawHeading(page, server);
  one("#runs-filters").hidden = page.all === 0;
  const found = Object.values(page.counts).reduce((sum, count) => sum + count, 0);
  for (const name of statuses) {
    const chip = one(`#chip-${name || "all"}`);
    chip.replaceChildren(word(`chip-${name || "all"}`), make("span.count", {}, String(name ? page.counts[name] : found)));
    chip.ariaPressed = String(name === chosen("status"));
    chip.hidden = name === "quiet" && page.counts.quiet === 0 && name !== chosen("status");
  }
  const stale = page.all > 0 && { down: "stale", password: "stale-password", unset: "stale-unset" }[server];
  one("#stale").hidden = !stale;
  one("#stale").replaceChildren(...(stale ? [`${word(stale)} `, page.scanned ? age(page.scanned) : "—"] : []));
  drawCards();
  drawList(one("#no-runs"), page.runs.length > 0 ? [] : [{ server, any: page.all > 0, found }], () => "none", nothing);
  one("#list .paging").hidden = !page.next_cursor && !chosen("cursor");
  one("#newest").disabled = !chosen("cursor");
  one("#older").disabled = !page.next_cursor;
  one("#range").textContent = page.runs.length > 0 ? `${page.offset + 1}–${page.offset + page.runs.length} ${word("runs-of", page.total)}` : "";
  tickAges();
}

function drawCards() {
  const focused = document.activeElement?.id;
  drawList(one("ul.runs"), shown.page.runs.map((run) => ({ run, note: resumeNote(run) })), ({ run }) => run.id, card);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  tickAges();
}

/** @param {{server: string, any: boolean, found: number}} state @returns {HTMLElement} */
function nothing({ server, any, found }) {
  if (any) {
    const showAll = () => {
      one("#runs-search").value = "";
      go({});
    };
    return empty(word(found > 0 ? "none-status" : "none-matching"), make("button", { id: "show-all", onclick: showAll }, word("show-all")));
  }
  const [title, how, example] = {
    down: ["none-down", "how-down", "opencode serve"],
    password: ["none-password", "how-password", "data/opencode-password"],
    unset: ["none-yet", "how-unset", '[runs]\nserver = "http://127.0.0.1:4096"'],
  }[server] ?? ["none-yet", "how", word("how-example")];
  return empty(word(title), make("p", {}, word(how)), make("code", {}, example));
}

/** A card leads with the latest attempt, as the filters do. @param {{run: Run, note: string}} item @returns {HTMLElement} */
function card({ run, note }) {
  const now = run.latest ?? run;
  const cause = now.error ?? now.retry_cause;
  const facts = [
    run.agent, word("attempt", run.attempts).replace(" ", "\u00a0"), run.other_keys && word("other-keys", run.other_keys.join(", ")),
    run.direct && word("direct"), run.has_newer && word("has-newer"),
  ];
  const endedOtherwise = (run.status !== "running" || run.quiet) && (standing(run) !== standing(now) || run.error !== now.error);
  const resume = () => openResume(run, shown.page.max_text, () => {
    drawCards();
    reload();
  });
  return make("li.run", {},
    make("div.line", {}, make(`span.dot.${standing(now)}`, { ariaHidden: "true" }), make("strong.key", {}, run.key), age(run.created)),
    make("p.title", {}, run.title),
    cause && make(now.error ? "p.error" : "p.cause", {}, cause),
    endedOtherwise && make("p.first", {}, [word("first-attempt", word(standing(run))), run.error].filter(Boolean).join(" — ")),
    note && make("p.resume-note", {}, note),
    make("div.line", {},
      make("p.facts", {}, make("strong.standing", {}, word(standing(now))), ...facts.filter(Boolean).map((fact) => ` · ${fact}`)),
      run.session && make("button.resume", { id: `resume-${run.id}`, ariaLabel: `${word("resume")} ${run.key}`, onclick: resume }, word("resume"))));
}

/** @param {string} since @returns {HTMLElement} */
function age(since) {
  return make("time", { dateTime: since });
}

function tickAges() {
  for (const time of document.querySelectorAll("#list time")) {
    const seconds = Math.max(0, (Date.now() + skew - Date.parse(time.dateTime)) / 1000);
    const [unit, size] = [["days", 86400], ["hours", 3600], ["minutes", 60]].find(([, size]) => seconds >= size) ?? ["seconds", 1];
    time.textContent = word(unit, Math.floor(seconds / size));
  }
}
