// The two views, each a list of elements.

import { chartPanel, element, note, rowsPanel, table } from "./panels.js";
import { ask } from "./state.js";

// No text holds this by chance, so splitting on it finds the term and nothing else.
const MARK = `⟦${crypto.randomUUID()}⟧`;

const column = (...panels) => element("div", { className: "column" }, ...panels);
const fixed = (value) => value?.toFixed(2);
const whole = (value) => value?.toLocaleString("en");

function passages(view, word, period) {
  const draw = (rows) => rows.map((row) => {
    const [before, term, after] = row.passage.split(MARK);
    const day = row.date && new Date(row.date).toLocaleDateString("sv", { timeZone: view.outline.timezone });
    return element("blockquote", { dir: "auto" }, before, element("mark", {}, term), after,
      element("cite", { className: "note" }, [day, row.document].filter(Boolean).join(" · ")));
  });
  return rowsPanel(view, `Passages, ${period}`, "examples", { word, period }, draw, { shown: { marks: [MARK, MARK] } });
}

function neighbours(view, word, period) {
  const draw = (rows) => [table(rows, {
    Term: (row) => view.link(row.term),
    Similarity: (row) => fixed(row.similarity),
    Uses: (row) => whole(row.count),
  })];
  return rowsPanel(view, `Neighbours, ${period}`, "most_similar", { word, period }, draw);
}

export async function wordView(view, { word, step, before, after }) {
  const { additive } = view.outline;
  if (!word) return [element("section", {}, element("h2", {}, "Type a word to see how its use changes"),
    element("p", {}, "Or start from the list of ", element("a", { href: view.changes }, "what changed most"), "."))];

  // An unknown word fails here, once, and not in every panel.
  const used = await ask("periods", { corpus: view.corpus, word, step }, view.signal);
  [before, after] = view.settle(before, after, used.length ? used : view.outline.periods);
  const sides = [...new Set([before, after])];
  const comparison = chartPanel(view, "Neighbours lost, kept and gained", "explain_drift", { word, before, after });
  return [
    chartPanel(view, "Over time", "timeline", { word, step }),
    additive ? chartPanel(view, "Neighbours over time", "trajectory", { word, step, topn: 8 }) : comparison,
    ...sides.map((period) =>
      column(neighbours(view, word, period), ...(additive ? [passages(view, word, period)] : []))),
    ...(additive ? [column(comparison)] : []),
    chartPanel(view, "Equivalents", "equivalents", { word, source: after, step }),
  ];
}

export function changesView(view, { before, after }) {
  const { additive, periods } = view.outline;
  [before, after] = view.settle(before, after, periods);
  const link = (term) => term && view.link(term, { before, after });
  const uses = { "Uses before": (row) => whole(row.count_before), "Uses after": (row) => whole(row.count_after) };
  const certainty = {
    "95% interval": (row) => row.low === null ? "" : `${fixed(row.low)} to ${fixed(row.high)}`,
    q: (row) => row.q_value !== null && row.q_value < 0.001 ? "< 0.001" : row.q_value?.toFixed(3),
  };
  const drifted = (rows) => [
    table(rows, { Term: (row) => link(row.term), Drift: (row) => fixed(row.drift), ...(additive && certainty), ...uses }),
    note("The CSV file lists every term."),
  ];
  const arrived = (rows) => [
    table(rows, { Term: (row) => view.link(row.term), ...uses, "Closest older term": (row) => link(row.replaces) },
      ["Term", "Closest older term"]),
  ];
  const empty = "No term is used 20 times in both periods. Try longer ones.";
  return [
    rowsPanel(view, "Changed most", "drift", { before, after }, drifted, { shown: { topn: 40 }, empty }),
    column(
      chartPanel({ ...view, link }, "Drift with intervals", "drift", { before, after, topn: 20 }),
      ...(additive ? [rowsPanel(view, "New arrivals", "emerging", { before, after }, arrived)] : [])),
  ];
}
