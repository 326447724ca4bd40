import { drawList } from "./live.js";
import { api, make, one, toast, word } from "./shared.js";
import { doubleTap } from "./taps.js";

/** @typedef {import("./runs.js").Run} Run */
/**
 * A resume that has not been seen to succeed. It is kept in the browser, so that a second try,
 * even after a reload, has the same idempotency key.
 * @typedef {{key: string, text: string, sent: "no" | "unknown" | "after-all", why?: string}} Unsettled
 */

/** The ids of the runs whose resumes are under way. @type {Set<string>} */
const underWay = new Set();
/** What the dialog was last opened for. @type {{run: Run, maxText: number, changed: () => void, ready: boolean} | undefined} */
let opened;

/** @param {import("./runs.js").Attempt} attempt @returns {string} the name of its word, and of its dot */
export function standing(attempt) {
  if (attempt.quiet) return "quiet";
  return attempt.retrying ? "retrying" : attempt.status;
}

/** @param {Run} run @returns {Unsettled | null} */
function unsettled(run) {
  return JSON.parse(localStorage.getItem(`resume ${run.id}`));
}

/** @param {Run} run @param {Unsettled | null} request */
function remember(run, request) {
  if (request) localStorage.setItem(`resume ${run.id}`, JSON.stringify(request));
  else localStorage.removeItem(`resume ${run.id}`);
}

/** Notes that a run's resume has arrived, if the list says so. That then holds, whatever a later list says. @param {Run} run */
function settle(run) {
  const request = unsettled(run);
  if (run.idempotency_keys?.includes(request?.key)) remember(run, { key: request.key, text: request.text, sent: "after-all" });
}

/** What was typed for a run is kept until it has arrived. @param {Run} run @returns {string} its name in the browser's storage */
function draftOf(run) {
  return `draft ${run.id}`;
}

/** Forgets a resume that has arrived, and the draft unless it has been typed over since. @param {Run} run @param {string} text */
function finish(run, text) {
  remember(run, null);
  if (localStorage.getItem(draftOf(run)) === text) localStorage.removeItem(draftOf(run));
}

/** What is known of a run's unsettled resume, if it has one. @param {Run} run @returns {string} */
export function resumeNote(run) {
  const request = unsettled(run);
  if (underWay.has(run.id)) return word("sending");
  if (!request) return "";
  return [request.why, word(`sent-${request.sent}`)].filter(Boolean).join(". ");
}

/** @param {Run} run @param {number} maxText in bytes @param {() => void} changed is called when the run's note may have changed */
export function openResume(run, maxText, changed) {
  const mine = (opened = { run, maxText, changed, ready: false });
  one("#toast").className = ""; // the outcome of an earlier resume would pass for this one's
  one("#resume-text").value = localStorage.getItem(draftOf(run)) ?? unsettled(run)?.text ?? word("prefill");
  one("#resume-text").oninput = () => {
    drawDialog();
    localStorage.setItem(draftOf(run), one("#resume-text").value);
  };
  one("#cancel").onclick = () => {
    const request = unsettled(run);
    if (request?.sent === "no") remember(run, null);
    if (request?.sent === "after-all") finish(run, request.text);
    one("dialog").close();
    changed();
  };
  one("dialog form").onsubmit = (event) => {
    event.preventDefault();
    send(run, one("#resume-text").value, changed);
  };
  setTimeout(() => { // the second tap of a double tap lands on the dialog
    mine.ready = true;
    drawDialog();
  }, doubleTap);
  drawDialog();
  one("dialog").showModal();
}

/** Takes in what a later list knows of the resumes, and of an open dialog's run. @param {Run[]} runs */
export function updateResume(runs) {
  runs.forEach(settle);
  if (!one("dialog").open) return;
  opened.run = runs.find((run) => run.id === opened.run.id) ?? opened.run;
  drawDialog();
}

function drawDialog() {
  const { run, maxText, ready } = opened;
  const now = run.latest ?? run;
  const facts = { key: run.key, "run-title": run.title, session: run.session, status: word(standing(now)), attempts: String(run.attempts), "last-error": now.error ?? now.retry_cause };
  drawList(one("dialog dl"), Object.entries(facts).filter(([, value]) => value), ([name]) => name,
    ([name, value]) => make("div", {}, make("dt", {}, word(name)), make(name === "last-error" ? "dd.error" : "dd", {}, value)));
  one("#resume-older").hidden = !run.has_newer;
  const sending = underWay.has(run.id);
  const mayHaveGone = ["unknown", "after-all"].includes(unsettled(run)?.sent);
  const over = new TextEncoder().encode(one("#resume-text").value).length - maxText;
  one("#resume-state").textContent = sending ? word("sending-on") : resumeNote(run);
  one("dialog p.error").textContent = over > 0 ? `${word("too-long", maxText / 1024)} ${word("too-long-by", over)}` : "";
  one("#resume-text").readOnly = sending;
  Object.assign(one("#cancel"), { disabled: !ready, textContent: word(mayHaveGone ? "close-dialog" : "cancel") });
  Object.assign(one("#send"), { disabled: !ready || sending || over > 0, textContent: word(mayHaveGone && !sending ? "try-again" : "resume") });
}

/** @returns {string} */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-"); // randomUUID is missing over plain HTTP
}

/** The dialog may be closed, or be another run's, by the time that the answer comes. @param {Run} run @param {string} text @param {() => void} changed */
async function send(run, text, changed) {
  const arrived = unsettled(run)?.sent === "after-all";
  const earlier = arrived && unsettled(run).text !== text ? null : unsettled(run); // another text is then another message
  const key = earlier?.key ?? newKey();
  if (earlier?.sent !== "after-all") remember(run, { key, text, sent: "unknown" });
  underWay.add(run.id);
  drawDialog();
  changed();
  const inDialog = () => one("dialog").open && opened.run.id === run.id;
  try {
    const path = /^\.+$/.test(run.key) ? "-" : encodeURIComponent(run.key);
    const { repeated } = await api(`/api/runs/${path}/resume`, { key: run.key, run: run.id, text, idempotency_key: key });
    finish(run, text);
    if (inDialog()) one("dialog").close();
    toast(word(repeated ? "resumed-before" : "resumed", run.key));
  } catch (error) {
    const settled = unsettled(run)?.sent === "after-all" && error.status !== 409; // a list has shown it, before or meanwhile
    if (!settled) remember(run, afterFailure({ key, text, sent: earlier?.sent ?? "no" }, error));
    if (!inDialog()) toast(`${run.key}: ${word(`sent-${unsettled(run).sent}`)}`, true);
  }
  underWay.delete(run.id);
  drawDialog();
  changed();
}

/**
 * @param {Unsettled} request with what was known before this try
 * @param {Error & {status: number, body: {sent?: "no" | "unknown", wrong_password?: boolean, no_folder?: boolean}}} error
 * @returns {Unsettled}
 */
function afterFailure(request, { status, body, message }) {
  if (status === 409) return { key: newKey(), text: request.text, sent: "no", why: word("sent-other") };
  const turnedAway = status >= 400 && status < 500; // so this try changed nothing
  const gone = word(body.no_folder ? "folder-gone" : "session-gone");
  const why = body.wrong_password ? word("none-password") : { 0: word("no-answer"), 404: gone }[status] ?? message;
  return { ...request, sent: body.sent ?? (turnedAway ? request.sent : "unknown"), why };
}
