// Small pieces of the page. Text enters the document only through append(), so it is never read as markup.

import { current, go, query } from "./state.js";

export function element(tag, { style, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const box = (className, ...children) => element("div", { className }, ...children);
export const text = (...children) => element("p", {}, ...children);
export const note = (...children) => element("p", { className: "note" }, ...children);
export const caution = (...children) => element("p", { className: "caution" }, ...children);
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);
export const subheading = (...children) => element("h3", {}, ...children);

export const fixed = (value) => value?.toFixed(2);
export const whole = (value) => value?.toLocaleString("en");
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const commas = (parts) => parts.flatMap((part, place) => (place ? [", ", part] : [part]));

export function problem(error, ...advice) {
  const message = error.message.replace(/^[a-z]/, (letter) => letter.toUpperCase());
  return element("div", { role: "alert" }, text(message), error.hint && note(error.hint), ...advice);
}

// A link to the same state, with some changes.
export function link(changes, label) {
  const address = () => query({ ...current(), ...changes });
  const made = element("a", { href: address() }, label);
  // The state may have moved on since the link was made.
  made.onpointerenter = made.onfocus = () => (made.href = address());
  made.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    if ("view" in changes) scrollTo(0, 0);
  };
  return made;
}

export const wordLink = (word, changes = {}) => link({ view: "", word, k: "", ...changes }, element("bdi", {}, word));

// `options` are values, or pairs of a value and its name. The id lets the focus outlive a redrawing.
export function select(id, label, options, value, onchange = (chosen) => go({ [id]: chosen })) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const control = element("select", { id, onchange: () => onchange(control.value) },
    pairs.map(([own, name]) => new Option(name, own, false, String(own) === String(value ?? ""))));
  return box("control", element("label", { htmlFor: id }, label), control);
}

// A line would otherwise break at the hyphen of a date.
const unbroken = (words) => words.split(" ").flatMap((word) => [element("span", {}, word), " "]);

// Each column is a heading, a function of the row, and whether it holds text rather than figures.
export function table(rows, columns) {
  const line = (tag, cell) => element("tr", {},
    columns.map((column) => element(tag, { className: column[2] ? "term" : "" }, cell(column))));
  return element("table", {},
    element("thead", {}, line("th", ([heading]) => unbroken(heading))),
    element("tbody", {}, rows.map((row) => line("td", ([, cell]) => cell(row)))));
}
