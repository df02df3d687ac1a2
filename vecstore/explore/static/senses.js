// A word's senses: the bands, a card for each, and the passages behind whatever is clicked.

import { box, button, commas, element, note, percent, select, subheading, wordLink } from "./elements.js";
import { chart, downloads, later, passages, quotation, rowsOf } from "./panels.js";

// Passages of a step and a sense. `open` changes them, and so do the two lists.
export function reader(view, { word, within, steps, k }, id) {
  const holder = element("div", { className: "reader", hidden: true, role: "region", ariaLabel: "Passages" });
  const open = ({ period, sense }, senses = []) => {
    const reopen = (changes, control) => {
      open({ period, sense, ...changes }, senses);
      document.getElementById(control).focus();
    };
    const periods = [["", "Any time"], ...steps.map((step) => [step.period, step.name])];
    const named = [["", "Any sense"], ...senses.map((each) => [each.sense, `${each.sense}. ${each.words.slice(0, 3).join(", ")}`])];
    const used = !period || steps.some((step) => step.period === period);
    holder.hidden = false;
    holder.replaceChildren(
      box("controls",
        select(`${id}-period`, "Passages from", periods, period, (chosen) => reopen({ period: chosen }, `${id}-period`)),
        senses.length > 1 && select(`${id}-sense`, "In the sense", named, sense, (chosen) => reopen({ sense: chosen }, `${id}-sense`)),
        button("Close", () => (holder.hidden = true))),
      used ? passages(view, { word, period: period || within, ...(sense && { sense, k, within }) }, 4) : note(`The word is not used in ${period}.`));
    holder.scrollIntoView({ block: "nearest" });
  };
  return { holder, open };
}

export const sensesOf = (view, { word, within, k }) => rowsOf(view, "senses", { word, period: within, k });

export function senses(view, span, found) {
  const { word, within, step, k } = span;
  const { holder, open } = reader(view, span, "senses");
  const read = async (datum) => open(datum, await found);
  const { palette } = view.outline.style;
  const card = (sense) => element("article", { style: { borderTopColor: palette[(sense.sense - 1) % palette.length] } },
    subheading(`${sense.sense}. `, commas(sense.words.map((term) => wordLink(term)))),
    note(`${percent(sense.share)} of uses`),
    sense.passage && quotation(view, sense),
    button("More passages", () => read({ sense: sense.sense })));
  return [
    note("Uses with like surroundings are grouped into senses. Click a band to read its passages from that time."),
    chart(view, "sense_shares", { word, step, within, k }, read),
    holder,
    later(async () => {
      const rows = await found;
      return [
        rows.length === 1 && !k && note("Its uses do not fall into clear groups. You can still ask for two senses or more, above."),
        box("cards senses", rows.map(card)),
        downloads(view, "senses", { word, period: within, k }),
      ];
    }),
  ];
}
