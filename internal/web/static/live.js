import { one, word } from "./shared.js";

/**
 * Keeps a view current while it is visible. While that fails, a banner says why, and since when the view is as it was.
 * @param {() => Promise<void>} load @param {number} every milliseconds
 * @returns {() => Promise<void>} loads at once
 */
export function follow(load, every) {
  let timer = 0;
  /** @type {Date | undefined} */
  let loaded;
  const again = async () => {
    clearTimeout(timer);
    let fault = "";
    try {
      await load();
      loaded = new Date();
    } catch (error) {
      const clock = loaded?.toLocaleString(document.documentElement.lang, { weekday: "short", hour: "2-digit", minute: "2-digit", hour12: false });
      fault = `${error.message}. ${clock ? word("as-of", clock) : ""}`;
    }
    Object.assign(one("#offline"), { textContent: fault, hidden: !fault });
    document.body.classList.toggle("offline", Boolean(fault));
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden || again(), every);
  };
  document.addEventListener("visibilitychange", () => document.hidden || again());
  again();
  return again;
}

/** What each element was last drawn from. @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes an element's children show a list, and touches only those whose item has changed,
 * so that focus, a selection and what was unfolded all stay. A row that has left the list stays, marked, until it is folded.
 * @template T
 * @param {HTMLElement} parent @param {T[]} items
 * @param {(item: T) => string} key
 * @param {(item: T, old?: HTMLElement) => HTMLElement} draw may change the old element and return it
 */
export function drawList(parent, items, key, draw) {
  const old = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  const children = items.map((item) => {
    const before = old.get(key(item));
    const child = before && drawnFrom.get(before) === JSON.stringify(item) ? before : draw(item, before);
    drawnFrom.set(child, JSON.stringify(item));
    child.dataset.key = key(item);
    delete child.dataset.left;
    return child;
  });
  const keys = new Set(items.map(key));
  [...parent.children].forEach((child, i) => {
    if (keys.has(child.dataset.key) || !child.querySelector("details.item[open]")) return;
    child.dataset.left = word("left-list");
    children.splice(i, 0, child);
  });
  [...parent.children].filter((child) => !children.includes(child)).forEach((child) => child.remove());
  children.forEach((child, i) => parent.children[i] === child || parent.insertBefore(child, parent.children[i] ?? null));
}

/**
 * Changes the page so that what the reader is at stays where it is: the field being typed in, else what is unfolded,
 * else most of the rows in sight. At the very top, news is to be seen.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const inSight = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)]
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(({ element, box }) => scrollY > 0 && box.bottom > 0 && box.top < innerHeight && !element.parentElement.closest("details:not([open])"));
  const chosen = [...inSight("input:focus"), ...inSight("details[open] > summary")];
  const rows = inSight("[data-key]").filter(({ element }, i, all) => !element.contains(all[i + 1]?.element ?? null)); // the innermost
  change();
  const shifts = (/** @type {typeof rows} */ list) => list.filter(({ element }) => element.isConnected).map(({ element, box }) => element.getBoundingClientRect().top - box.top);
  const ofRows = shifts(rows);
  const alike = (/** @type {number} */ shift) => ofRows.filter((other) => Math.abs(other - shift) < 1).length;
  const shift = shifts(chosen)[0] ?? [...ofRows].sort((a, b) => alike(b) - alike(a))[0];
  if (shift) scrollBy(0, shift);
}
