import { showRuns } from "./runs.js";
import { showToday } from "./today.js";
import { one, word } from "./shared.js";

const url = new URL(location.href);
url.searchParams.delete("token"); // it is in a cookie now
history.replaceState(null, "", url);

const today = url.pathname === "/today";
one(`nav a[href="${url.pathname}"]`).setAttribute("aria-current", "page");
document.title = `${word(today ? "today" : "runs")} · ulika`;
(today ? showToday : showRuns)(one("main"));
