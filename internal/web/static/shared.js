/** @type {Record<string, string>} */
const words = JSON.parse(one("#words").textContent);
const language = document.documentElement.lang;

/** @param {string} selector @returns {HTMLElement} */
export function one(selector) {
  return document.querySelector(selector);
}

/**
 * One of the owner's words, with its % filled in. Forms apart by | go by the number.
 * @param {string} name @param {string | number} [value] @returns {string}
 */
export function word(name, value) {
  const forms = (words[name] ?? name).split("|");
  const form = forms[["one", "few", "many"].indexOf(new Intl.PluralRules(language).select(Number(value)))] ?? forms.at(-1);
  return form.replace("%", () => String(value));
}

/**
 * Makes an element. Strings become text nodes, so other people's text stays text.
 * @param {string} tag with its classes, as in "p.note"
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string | false | undefined)} children
 * @returns {HTMLElement}
 */
export function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

/**
 * Calls a route. A failure is thrown in the owner's words, with the response's status and its JSON as body.
 * Status 0 means that no answer came from ulika, so the request may or may not have been carried out.
 * @param {string} path @param {object} [body] makes it a POST @returns {Promise<any>}
 */
export async function api(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(path, { ...options, signal: AbortSignal.timeout(body ? 90_000 : 10_000) });
    answer = await response.json(); // a proxy's own error page is none
  } catch {
    throw Object.assign(new Error(word("unreachable")), { status: 0, body: {} });
  }
  if (!response.ok) {
    const known = { 400: "bad-request", 401: "no-secret", 404: "gone", 413: "bad-request", 503: "is-down" }[response.status];
    throw Object.assign(new Error(word(known ?? "failed")), { status: response.status, body: answer });
  }
  return answer;
}

let hideToast = 0;

/** @param {string} text @param {boolean} [bad] */
export function toast(text, bad = false) {
  Object.assign(one("#toast"), { textContent: text, className: bad ? "shown bad" : "shown" });
  clearTimeout(hideToast);
  hideToast = setTimeout(() => (one("#toast").className = ""), 4000);
}

/** @param {string} title @param {...(Node | string)} rest @returns {HTMLElement} */
export function empty(title, ...rest) {
  return make("div.empty", {}, make("h2", {}, title), ...rest);
}
