import { showRuns } from "./runs.js";
import { showToday } from "./today.js";
import { one, word } from "./shared.js";

const url = new URL(location.href);
url.searchParams.delete("token"); // it is in a cookie now
history.replaceState(null, "", url);

const view = document.body.dataset.view;
one(`nav a[href="/${view}"]`).setAttribute("aria-current", "page");
document.title = `${word(view)} · ulika`;
(view === "today" ? showToday : showRuns)(one("main"));
