// The page's parts. Text enters the document only through append(), so it is never read as markup.

import { ask, query } from "./state.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const note = (text) => element("p", { className: "note" }, text);

export function problem(error) {
  const text = error.message.replace(/^[a-z]/, (letter) => letter.toUpperCase());
  return element("div", { role: "alert" }, text, ...(error.hint ? [note(error.hint)] : []));
}

// Shows at once and fills itself. `load` returns its download links.
export function panel(title, load) {
  const heading = element("h2", {}, title);
  const body = element("div", {}, note("Loading…"));
  const section = element("section", { ariaBusy: "true" }, heading, body);
  // By then the panel is in the page, and has a width.
  new Promise((resolve) => setTimeout(resolve))
    .then(() => load(body, heading))
    .then((links) => section.append(element("footer", {}, ...links)))
    .catch((error) => body.replaceChildren(problem(error)))
    .finally(() => (section.ariaBusy = "false"));
  return section;
}

function download(folder, analysis, kind, values) {
  return element("a", { href: `${folder}/${analysis}.${kind}${query(values)}`, download: "" }, kind.toUpperCase());
}

// `draw` turns rows into elements. `shown` holds arguments for the page that the CSV does without.
export function rowsPanel(view, title, analysis, values, draw, { shown = {}, empty } = {}) {
  values = { corpus: view.corpus, ...values };
  return panel(title, async (body) => {
    const { rows, warnings } = await ask(`table/${analysis}.json`, { ...values, ...shown }, view.signal);
    body.replaceChildren(...warnings.map(note), ...(rows.length ? draw(rows) : [note(empty ?? "None found.")]));
    return [download("table", analysis, "csv", values)];
  });
}

// The browser's own tooltip, which needs neither markup nor inline styles.
function tooltip(handler, event, item, value) {
  const lines = Object.entries(value ?? {}).map(([name, figure]) => `${name}: ${figure}`);
  handler.element().title = lines.join("\n");
}

export function chartPanel(view, title, analysis, values) {
  values = { corpus: view.corpus, ...values };
  return panel(title, async (body, heading) => {
    const [spec] = await Promise.all([
      ask(`chart/${analysis}.json`, { ...values, width: body.clientWidth }, view.signal),
      import("../vega.js"),
    ]);
    // The interpreter (`ast`) runs without eval, which the page's policy forbids.
    const options = { renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip };
    const drawn = await vegaEmbed(body, spec, options);
    heading.remove();
    drawn.view.addEventListener("click", (event, item) => item?.datum?.term && view.link(item.datum.term).click());
    view.signal.addEventListener("abort", drawn.finalize);
    const images = ["svg", "png"].map((kind) => download("chart", analysis, kind, values));
    return [download("table", analysis, "csv", values), ...images];
  });
}

// Each column is a heading and a function of the row. Columns named in `terms` hold links.
export function table(rows, columns, terms = ["Term"]) {
  const line = (tag, cell) =>
    element("tr", {}, ...Object.keys(columns).map((name) =>
      element(tag, { className: terms.includes(name) ? "term" : "" }, cell(name) ?? "")));
  return element("table", {},
    element("thead", {}, line("th", (name) => name)),
    element("tbody", {}, ...rows.map((row) => line("td", (name) => columns[name](row)))));
}
