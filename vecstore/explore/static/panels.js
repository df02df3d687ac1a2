// Parts of the page that fill themselves from the server. A `view` holds a corpus, its outline and a signal.

import { box, button, caution, element, note, problem, wordLink } from "./elements.js";
import { ask, query, visit } from "./state.js";

// A section is drawn again only when its `inputs` change.
export function section(title, inputs, fill) {
  return {
    key: JSON.stringify([title, inputs]),
    draw: (view) => element("section", {}, title && element("h2", {}, title), fill(view)),
  };
}

// A view with `after` lets that request go first.
export async function answer(view, path, values) {
  await view.after?.catch(() => {});
  return ask(path, { corpus: view.corpus, ...values }, view.signal);
}

export const rowsOf = async (view, analysis, values) => (await answer(view, `table/${analysis}.json`, values)).rows;

// Shows at once, and holds what `load` returns when that is ready.
export function later(load, className = "") {
  const holder = element("div", { className, ariaBusy: "true" });
  // By then it is in the page, and has a width.
  new Promise((resolve) => setTimeout(resolve))
    .then(() => load(holder))
    .catch((error) => problem(error))
    .then((parts) => {
      if (parts) holder.replaceChildren(...[parts].flat().filter(Boolean));
      holder.ariaBusy = "false";
    });
  return holder;
}

export function downloads(view, analysis, values, kinds = ["csv"]) {
  const address = (kind) => `${kind === "csv" ? "table" : "chart"}/${analysis}.${kind}`;
  return element("footer", {}, "Save as", kinds.map((kind) =>
    element("a", { href: address(kind) + query({ corpus: view.corpus, ...values, visit }), download: "" }, kind.toUpperCase())));
}

// A list that starts with `count` rows, and grows by as many on request. Rows are loaded a `batch` at a time.
export function growing(count, batch, load, draw) {
  const upTo = async (topn, holder) => {
    const loaded = batch * Math.ceil((topn + 1) / batch);
    const rows = await load(loaded);
    const more = button("Show more", async () => {
      holder.ariaBusy = "true";
      holder.replaceChildren(...(await upTo(topn + count, holder).catch((error) => [problem(error)])));
      holder.querySelector(":scope > button")?.focus({ preventScroll: true });
      holder.ariaBusy = "false";
    });
    return [await draw(rows.slice(0, topn), loaded), rows.length > topn && more].flat().filter(Boolean);
  };
  return later((holder) => upTo(count, holder));
}

// The browser's own tooltip, which needs neither markup nor inline styles.
function tooltip(handler, event, item, value) {
  const lines = Object.entries(value ?? {}).map(([name, figure]) => `${name}: ${figure}`);
  handler.element().title = lines.join("\n");
}

const MARKS = ".role-mark > *";

// Vega keeps the datum of each mark on its SVG element.
function makeClickable(drawing, pick) {
  for (const mark of drawing.querySelectorAll(MARKS)) {
    const datum = mark.__data__?.datum ?? {};
    const act = datum.term ? () => wordLink(datum.term).click() : pick && (datum.period || datum.sense) && (() => pick(datum));
    if (!act) continue;
    mark.classList.add("clickable");
    mark.addEventListener("click", act);
    if (mark.tagName !== "text" || !datum.term) continue;
    Object.assign(mark, { tabIndex: 0, role: "link", ariaLabel: datum.term, onkeydown: ({ key }) => key === "Enter" && act() });
  }
}

// A chart that is drawn again when its width changes. `pick` gets the datum of a step that is clicked.
export function chart(view, analysis, values, pick) {
  return later(async (holder) => {
    let width, drawn, timer;
    const draw = async () => {
      const asked = (width = holder.clientWidth);
      const [{ spec, warnings }] = await Promise.all([
        answer(view, `chart/${analysis}.json`, { ...values, width }),
        import("../vega.js"),
      ]);
      if (asked !== width) return;
      const drawing = box("drawing");
      drawn?.finalize();
      // The interpreter (`ast`) runs without eval, which the page's policy forbids.
      drawn = await vegaEmbed(drawing, spec, { renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip });
      makeClickable(drawing, pick);
      holder.replaceChildren(...warnings.map((warning) => caution(warning)), drawing);
      if (drawing.querySelector(MARKS)) holder.append(downloads(view, analysis, values, ["csv", "svg", "png", "pdf"]));
    };
    await draw();
    const watcher = new ResizeObserver(() => {
      clearTimeout(timer);
      if (holder.clientWidth && holder.clientWidth !== width) {
        timer = setTimeout(() => draw().catch((error) => holder.replaceChildren(problem(error))), 150);
      }
    });
    watcher.observe(holder);
    view.signal.addEventListener("abort", () => (watcher.disconnect(), drawn.finalize()));
  }, "chart");
}

export function quotation(view, { passage, date, document }) {
  const [before, word, after] = passage;
  const day = date && new Date(date).toLocaleDateString("sv", { timeZone: view.outline.timezone });
  // Documents that are dated by year are stored under its first day.
  const shown = ["year", "decade"].includes(view.outline.epoch) ? day?.replace(/-01-01$/, "") : day;
  return element("blockquote", { dir: "auto" }, before, element("mark", {}, word), after,
    element("cite", { className: "note" }, [shown, document].filter(Boolean).join(" · ")));
}

export function passages(view, values, count = 3) {
  return growing(count, 20, (topn) => rowsOf(view, "examples", { ...values, topn }), (rows, topn) => rows.length
    ? [...rows.map((row) => quotation(view, row)), downloads(view, "examples", { ...values, topn })]
    : note("There is no such passage."));
}
