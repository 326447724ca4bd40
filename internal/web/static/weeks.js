import { make, word } from "./shared.js";

/** @typedef {{start: string, closed: number, proved: number} & Record<string, number>} Week */

const figures = ["proved", "asks_by_default", "defaults_undone", "promises_kept", "promises_broken", "messages"];

/** The plot is the head of a table, so that its figures can be read too. @param {Week[]} weeks @returns {HTMLElement} */
export function plot(weeks) {
  if (weeks.every((week) => ["closed", ...figures].every((name) => week[name] === 0))) {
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
  return make("div.box", {},
    make("p.legend", {}, legend("proved"), legend("unproved")),
    make("table", {},
      make("thead", {},
        make("tr.bars", {}, ...weeks.map((week) => make("td", {}, String(week.closed), piece("unproved", week.closed - week.proved), piece("proved", week.proved)))),
        make("tr", {}, ...weeks.map((week) => make("th", { scope: "col" }, day(week))))),
      ...figures.map((name) => make("tbody", {},
        make("tr", {}, make("th", { scope: "rowgroup", colSpan: weeks.length }, word(name))),
        make("tr", {}, ...weeks.map((week) => make(week[name] ? "td" : "td.note", {}, String(week[name]))))))));
}
