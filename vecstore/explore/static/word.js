// A word's page: its senses, when it changed and what drove that, and then the evidence.

import { box, caution, commas, counted, element, fixed, link, note, problem, select, subheading, table, text, whole, wordLink } from "./elements.js";
import { answer, chart, downloads, later, passages, rowsOf, section } from "./panels.js";
import { groupPicker, periodPicker, wordPicker } from "./pickers.js";
import { reader, senses, sensesOf } from "./senses.js";
import { go } from "./state.js";

const SIDES = ["before", "after"];

async function unknown(page, word, error) {
  const near = await rowsOf(page, "near_spellings", { word });
  // They follow as links.
  error.message = error.message.replace(/; near spellings: .*/s, "");
  const others = near.filter(({ term }) => term !== word.toLowerCase()).map(({ term }) => wordLink(term));
  return [section("", [word], () => problem(error, others.length > 0 && text("Did you mean ", commas(others), "?")))];
}

function heading({ outline }, { word, uses, extent, step, k }, chosenStep) {
  const steps = [["", chosenStep ? "Suggested" : `Suggested: ${step}`], ...new Set([...outline.steps, chosenStep].filter(Boolean))];
  return [
    box("lead",
      box("", element("h1", { dir: "auto" }, word), text(uses ? `${counted(uses, "use")}, ${extent}.` : `${extent}.`)),
      box("controls",
        outline.steps.length > 1 && select("step", "Time in steps of", steps, chosenStep),
        outline.readable && select("k", "Number of senses", [["", "As the text suggests"], 1, 2, 3, 4, 5, 6], k))),
    uses > 0 && uses < 5 * outline.style.few && caution("That is few uses, so take what follows as hints, and read the passages."),
    !outline.additive && note("This corpus holds word2vec vectors and no documents, so it has no senses, dates of change or passages."),
    outline.additive && !outline.readable && caution("Senses and passages are left out, since you may not read this corpus's text. " +
      "The database's owner can allow it with ", element("code", {}, "vecstore db grant ROLE --text"), "."),
  ];
}

function turns(view, { word, step }) {
  return later(async () => {
    const { judged, turns } = await answer(view, "turns", { word, step });
    if (!judged) return text("There are too few uses, in too few documents, to date a change.");
    if (!turns.length) return text("At no date does its use change surely more than that of a typical word. Its early and late uses are compared below all the same.");
    return element("ul", {}, turns.map(({ when, range, before, after }) => element("li", {},
      "A new use most likely starts in ", element("strong", {}, when), ". ", range !== when && `Any date in ${range} fits nearly as well. `,
      turns.length > 1 && link({ before, after }, "Compare before and after"))));
  }, "quiet");
}

// What keeps two periods from being compared for this word, if anything does.
function obstacle(word, sides) {
  if (sides.length < 2) return caution(`“${word}” has only one period here, ${sides[0].name}, so there is nothing to compare.`);
  const absent = sides.filter((side) => !side.used).map((side) => side.name);
  return absent.length > 0 && caution(`“${word}” is not used in ${absent.join(" or in ")}. `,
    link({ before: "", after: "" }, "Choose periods that suit it"), ".");
}

function contrast(view, word, sides) {
  const { readable, style } = view.outline;
  const blocked = obstacle(word, sides);
  const used = sides.filter((side) => side.used);
  const asked = { word, before: sides[0].period, after: sides.at(-1).period };
  const column = (side) => box("",
    element("h3", { className: SIDES[sides.indexOf(side)] }, side.name, side.uses > 0 && ` · ${counted(side.uses, "use")}`),
    side.uses > 0 && side.uses < style.few && caution("This rests on few uses."),
    readable && passages(view, { word, period: side.period, against: used.find((other) => other !== side)?.period }));
  return [
    blocked,
    !blocked && readable && note("The words that stand near it far more often on one side, and passages that are typical of each side and unlike the other."),
    !blocked && chart(view, readable ? "drivers" : "explain_drift", { ...asked, topn: 8 }),
    box("pair", used.map(column)),
  ];
}

function neighbours(view, word, side) {
  const asked = { word, period: side.period };
  return box("", subheading(`Neighbours, ${side.name}`), later(async () => {
    const rows = await rowsOf(view, "most_similar", asked);
    const columns = [["Word", (row) => wordLink(row.term), true], ["Similarity", (row) => fixed(row.similarity)], ["Uses", (row) => whole(row.count)]];
    return rows.length ? [table(rows, columns), downloads(view, "most_similar", asked)] : note("No other word is used often enough.");
  }));
}

function comparisons(view, { word, step, within, k }, { others, field, a, b }) {
  const { fields, readable } = view.outline;
  field = fields.includes(field) ? field : fields[0];
  const values = field && answer(view, "values", { field });
  const groups = [...new Set([...a, ...b])];
  const changeField = (chosen) => go({ field: chosen, a: [], b: [] });
  return [
    note("Add words to see how close each stands to this one over time.",
      field && readable && " Add groups to see each one's senses, and fill both sides to test whether they use the words differently."),
    box("controls top",
      wordPicker("others", "Other words", others),
      fields.length > 1 && select("field", "Groups by", fields, field, changeField),
      field && groupPicker("a", field === "facet" ? "One side" : `One side (${field})`, a, values),
      field && groupPicker("b", "The other side", b, values)),
    others.length > 0 && chart(view, "similarities", { word, others, step, within, groups: field === "facet" ? groups : [] }),
    readable && groups.length > 0 && chart(view, "sense_shares", { word, within, k, by: field, groups }),
    readable && a.length > 0 && b.length > 0 &&
      chart(view, "compare", { words: [word, ...others], field, group_a: a, group_b: b, control: view.outline.step }),
  ];
}

export async function wordPage(page, state) {
  const { word, before, after, k, source, others, field, a, b } = state;
  const { additive, readable } = page.outline;
  let span;
  try {
    span = { word, k, ...(await answer(page, "word", { word, step: state.step })) };
  } catch (error) {
    if (error.kind !== "TermError") throw error;
    return unknown(page, word, error);
  }
  const { step, coarse, within } = span;
  // The senses lead the page, so the other sections wait for them.
  const found = readable ? sensesOf(page, span) : undefined;
  const following = (title, inputs, fill) =>
    section(title, [word, state.step, ...inputs], (view) => fill({ ...view, after: found }));
  const sides = answer({ ...page, after: found }, "sides", { word, step, before, after });
  // A section that is kept from the last state does not await this.
  sides.catch(() => {});
  // The section with the periods reports one that is wrong, and the others then leave it out.
  const withUsed = (draw) => later(async () => draw((await sides.catch(() => [])).filter((side) => side.used)));

  return [
    section("", [word, state.step, k], (view) => heading(view, span, state.step)),
    readable && section("Its senses", [word, step, k], (view) => senses(view, span, found)),
    additive && following("When it changed", [], (view) => turns(view, span)),
    following(readable ? "What drove the change" : "Before and after", [before, after], (view) => [
      periodPicker(view, state, sides),
      later(async () => contrast(view, word, await sides)),
    ]),
    following("Its neighbours", [before, after], (view) => [
      note("A neighbour is a word that is used in the same ways. Similarity runs up to 1, for words that are used just alike."),
      withUsed((used) => box("pair", used.map((side) => neighbours(view, word, side)))),
      chart(view, "trajectory", { word, step: coarse, within }),
    ]),
    following("Its equivalents", [before, after, source], (view) => withUsed((used) => {
      const from = used[SIDES.indexOf(source)] ?? used.findLast((side) => side.uses >= view.outline.style.few) ?? used.at(-1);
      return used.length ? [
        note("The words that, at each time, played the part that this word has in one period."),
        box("controls", select("source", "Its part in", used.map((side, at) => [SIDES[at], side.name]), SIDES[used.indexOf(from)])),
        chart(view, "equivalents", { word, source: from.period, step: state.step ?? view.outline.coarse }),
      ] : [];
    })),
    following("How often it is used", [], (view) => {
      const { holder, open } = reader(view, span, "dates");
      return [
        readable && note("Click a date to read its passages."),
        chart(view, additive ? "frequency" : "timeline", { word, step }, readable && (({ period }) => open({ period }))),
        holder,
      ];
    }),
    following("Beside other words and groups", [k, others, field, a, b], (view) => comparisons(view, span, state)),
  ];
}
