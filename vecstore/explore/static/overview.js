// The opening page: the corpus, and the words that changed most in it.

import { box, caution, commas, counted, element, fixed, link, note, select, subheading, table, text, whole, wordLink } from "./elements.js";
import { answer, chart, downloads, growing, later, rowsOf, section } from "./panels.js";
import { periodPicker } from "./pickers.js";

const WORDS = 12;
const COMPANY = 5;

function trend(view, word) {
  return later(async () => {
    const steps = await rowsOf(view, "frequency", { word, step: view.outline.step });
    const peak = steps.reduce((best, step) => (step.per_million > best.per_million ? step : best));
    return peak.per_million > 0 && element("div", { className: "bars", role: "img", title: `Frequency over time, highest in ${peak.period}` },
      steps.map((step) => element("i", { style: { height: `${100 * step.per_million / peak.per_million}%` } })));
  }, "trend");
}

function card(view, row, sides, companies) {
  const { few, significant } = view.outline.style;
  const counts = [row.count_before, row.count_after];
  const company = (side, at) => [
    element("dt", { className: at ? "after" : "before" }, side.name, counts[at] && ` · ${counted(counts[at], "use")}`),
    element("dd", {}, commas(companies[at].filter(({ word }) => word === row.term).map(({ term }) => wordLink(term)))),
  ];
  return element("article", {},
    box("lead", subheading(wordLink(row.term, { before: sides[0].period, after: sides[1].period })), trend(view, row.term)),
    element("dl", {}, sides.flatMap(company)),
    note(`Drift ${fixed(row.drift)}`, row.low !== null && ` (${fixed(row.low)} to ${fixed(row.high)})`,
      row.q_value >= significant && " · may be no more than usual",
      counts.some((count) => count && count < 2 * few) && " · few uses"));
}

function unjudged(sides) {
  const sizes = sides.map(({ name, documents }) => `${name} has ${counted(documents, "document")}`).join(", and ");
  return caution(`No word can be judged here: ${sizes}. A word must be used 20 times, and spread evenly over eight or more ` +
    "documents, on each side. Try longer periods, or ", link({ before: "", after: "" }, "the usual ones"), ".");
}

function changed(view, sides, ordinary) {
  const asked = { before: sides[0].period, after: sides[1].period, ordinary };
  const load = async (topn) => (await rowsOf(view, "drift", { ...asked, topn })).filter((row) => row.drift !== null);
  const draw = async (rows) => {
    if (!rows.length) return unjudged(sides);
    const words = rows.map((row) => row.term);
    const companies = await Promise.all(sides.map(({ period }) =>
      rowsOf(view, "neighbours", { words, period, topn: COMPANY, missing: "skip" })));
    return [box("cards", rows.map((row) => card(view, row, sides, companies))), downloads(view, "drift", asked)];
  };
  const figure = element("details", {}, element("summary", {}, "Show as a chart"));
  figure.addEventListener("toggle", () => figure.append(chart(view, "drift", asked)), { once: true });
  return [growing(WORDS, 100, load, draw), figure];
}

function moved(view, sides, direction) {
  const asked = { before: sides[0].period, after: sides[1].period, direction };
  // A new word is absent from one of these periods, so its page picks its own.
  const term = (word) => word && wordLink(word, { before: "", after: "" });
  const draw = (rows, topn) => rows.length ? [
    table(rows, [
      ["Word", (row) => [term(row.term), row.replaces && note("in place of ", term(row.replaces))], true],
      [`Uses, ${sides[0].name}`, (row) => whole(row.count_before)],
      [`Uses, ${sides[1].name}`, (row) => whole(row.count_after)],
    ]),
    downloads(view, "emerging", { ...asked, topn }),
  ] : note("None, beyond what chance gives.");
  return box("", subheading(`More used in ${sides[Number(direction === "rising")].name}`),
    growing(10, 21, (topn) => rowsOf(view, "emerging", { ...asked, topn }), draw));
}

export function overview(page, { before, after, names }) {
  const { corpus, outline } = page;
  const sides = answer(page, "sides", { before, after });
  // The first section reports a period that is wrong, and the others then stay empty.
  const compared = (draw) => later(async () => {
    const found = await sides.catch(() => []);
    return found.length > 1 ? draw(found) : [];
  });
  // The next page will have charts.
  sides.then(() => import("../vega.js")).catch(() => {});
  const size = outline.additive ? `${counted(outline.documents, "document")} and ${counted(outline.tokens, "word")}` : "Word2vec vectors";
  return [
    section("", [before, after], (view) => [
      element("h1", {}, corpus),
      text(`${size}, ${outline.extent}.`),
      periodPicker(view, { before, after }, sides),
      later(async () => (await sides).length > 1 ? [] : caution("There is only one period here, and so nothing to compare. You can still look up a word."), "quiet"),
    ]),
    section("Words that changed most", [before, after, names], (view) => compared((found) => [
      note("Each word is shown with the words used most like it on either side, and its frequency over time. Drift says how far " +
        "its use moved: 0 is not at all, and near 1 is wholly.", outline.additive && " In brackets is its 95% interval."),
      outline.additive && box("controls", select("names", "List", [["", "Ordinary words"], ["1", "Names and set phrases too"]], names)),
      ...changed(view, found, String(outline.additive && !names)),
    ])),
    outline.additive && section("Words that came and went", [before, after], (view) => compared((found) => [
      note("The words whose frequency differs most surely, allowing for the amount of text on each side."),
      box("pair", ["falling", "rising"].map((direction) => moved(view, found, direction))),
    ])),
  ];
}
