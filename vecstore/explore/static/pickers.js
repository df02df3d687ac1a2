// Controls for periods and groups.

import { box, button, counted, element, note, select } from "./elements.js";
import { go } from "./state.js";

const SIDES = ["before", "after"];
const LABELS = { before: "Earlier period, or one group", after: "Later period, or another group" };
const TICKS = 5;

const share = (value) => `${100 * value}%`;
const placed = ([start, end]) => ({ left: share(start), width: share(end - start) });
// A period's time and its facets. An @ in quotes is part of a name.
const split = (period) => period.match(/^((?:"[^"]*"|[^@])*)@?(.*)$/s).slice(1);
const written = (time, facets) => (facets ? `${time || "all"}@${facets}` : time);

// Calls `preview` with the bars from where a drag began to where it is, and `choose` when it ends.
function draggable(area, { bars, additive }, preview, choose) {
  const barAt = ({ clientX }) => {
    const { left, width } = area.getBoundingClientRect();
    return Math.max(0, bars.findLastIndex(({ span }) => span[0] <= (clientX - left) / width));
  };
  area.onpointerdown = (down) => {
    const start = barAt(down);
    // Word2vec vectors of several epochs cannot be added up.
    const range = (event) => [additive ? start : barAt(event), barAt(event)].sort((one, other) => one - other).map((at) => bars[at]);
    area.setPointerCapture(down.pointerId);
    area.onpointermove = (event) => preview(start, ...range(event));
    area.onpointerup = (event) => choose(start, ...range(event));
    area.onlostpointercapture = () => (area.onpointermove = area.onpointerup = null);
  };
}

function ticks(bars) {
  const at = (place) => bars.findLast(({ span }) => span[0] <= place / (TICKS - 1));
  return box("ticks", [...new Set(Array.from({ length: TICKS }, (_, place) => at(place)))].map((bar) => {
    const middle = (bar.span[0] + bar.span[1]) / 2;
    return element("span", { style: { left: share(middle), translate: share(-middle) } }, bar.ends[0].replaceAll('"', ""));
  }));
}

// The corpus's size over time, and two periods to type, pick or drag. `sides` promises those in force.
export function periodPicker({ outline }, state, sides) {
  const { bars, facets, saved } = outline;
  const inputs = Object.fromEntries(SIDES.map((name) => [name,
    element("input", { id: name, name, defaultValue: state[name] ?? "", autocapitalize: "none", spellcheck: false })]));
  const inForce = Object.fromEntries(SIDES.map((name) => [name, state[name] ?? ""]));
  const parts = (name) => split(inputs[name].value === inputs[name].defaultValue ? inForce[name] : inputs[name].value);
  const lanes = Object.fromEntries(SIDES.map((name) => [name, box(`lane ${name}`)]));
  const groups = Object.fromEntries(SIDES.map((name) => [name, facets.length > 0 &&
    select(`${name}-group`, "Documents", [["", "All"], ...facets.map((facet) => [facet.written, facet.name])], "",
      (chosen) => go({ [name]: written(parts(name)[0], chosen) }))]));

  const tallest = Math.max(...bars.map((bar) => bar.tokens ?? 1));
  const columns = bars.map((bar) => element("i", {
    title: [bar.period, bar.documents && counted(bar.documents, "document"), bar.tokens && counted(bar.tokens, "word")].filter(Boolean).join(", "),
    style: { ...placed(bar.span), height: share((bar.tokens ?? 1) / tallest) },
  }));
  const sizes = box("sizes", columns);

  const covered = { before: new Set(), after: new Set() };
  const cover = (name, chosen) => {
    const all = (covered[name] = new Set(chosen));
    const starts = bars.filter((bar, at) => all.has(bar) && !all.has(bars[at - 1]));
    const ends = bars.filter((bar, at) => all.has(bar) && !all.has(bars[at + 1]));
    lanes[name].replaceChildren(...starts.map((bar, run) => element("i", { style: placed([bar.span[0], ends[run].span[1]]) })));
    bars.forEach((bar, at) => columns[at].classList.toggle(name, all.has(bar)));
  };
  const range = (first, last) => (first.ends[0] === last.ends[1] ? first.ends[0] : `${first.ends[0]}..${last.ends[1]}`);
  // On the bars themselves, a drag moves the period that was nearer to where it began.
  let middle = bars.length / 2;
  const targets = [[sizes, (start) => SIDES[Number(start >= middle)]], ...SIDES.map((name) => [lanes[name], () => name])];
  const preview = (name, first, last) => {
    cover(name, bars.slice(bars.indexOf(first), bars.indexOf(last) + 1));
    inputs[name].placeholder = range(first, last);
  };
  const choose = (name, first, last) => {
    preview(name, first, last);
    const other = SIDES.find((each) => each !== name);
    // Two periods may share no document, so the other gives way.
    const clash = parts(name)[1] === parts(other)[1] && [...covered[name]].some((bar) => covered[other].has(bar));
    go({ [name]: written(range(first, last), parts(name)[1]), ...(clash && { [other]: "" }) });
  };
  for (const [area, side] of targets) {
    draggable(area, outline, (start, ...ends) => preview(side(start), ...ends), (start, ...ends) => choose(side(start), ...ends));
  }

  sides.then((found) => {
    const places = found.map((side, at) => {
      const name = SIDES[at];
      inForce[name] = side.period;
      inputs[name].placeholder = side.name;
      if (groups[name]) groups[name].lastChild.value = split(side.period)[1];
      const names = new Set(side.bars);
      cover(name, bars.filter((bar) => names.has(bar.period)));
      return bars.findIndex((bar) => bar.period === side.bars.at(at ? 0 : -1));
    });
    middle = (places[0] + places.at(-1) + 1) / 2;
  }, () => {});

  const list = element("datalist", { id: "periods" }, [...saved, ...facets.map((facet) => facet.name), ...bars.map((bar) => bar.period)]
    .map((period) => new Option(period)));
  for (const input of Object.values(inputs)) input.setAttribute("list", list.id);
  return element("form", { className: "periods", autocomplete: "off", onsubmit: (event) => (event.preventDefault(), go()) },
    note("The bars show the amount of text. Drag along them, or along one of the two strips, to choose a period."),
    sizes, lanes.before, lanes.after, ticks(bars),
    box("controls",
      SIDES.map((name) => box(`side ${name}`, box("control", element("label", { htmlFor: name }, LABELS[name]), inputs[name]), groups[name])),
      element("button", {}, "Compare"),
      (state.before || state.after) && button("Reset", () => go({ before: "", after: "" }))),
    list);
}

// A list in the state, shown as buttons that each take one member out.
const members = (name, chosen) => box("members", chosen.map((member) =>
  Object.assign(button(`${member} ×`, () => go({ [name]: chosen.filter((other) => other !== member) })), { ariaLabel: `Remove ${member}` })));

export function groupPicker(name, label, chosen, values) {
  const control = select(name, label, [["", "Add…"]], "", () => {});
  const list = control.lastChild;
  values.then((all) => list.append(...all.filter((value) => !chosen.includes(value)).map((value) => new Option(value, value))), () => {});
  // Arrow keys change a closed list at each press, so the keyboard confirms with Enter.
  const add = () => list.value && go({ [name]: [...chosen, list.value] });
  let browsing = false;
  list.onpointerdown = () => (browsing = false);
  list.onkeydown = ({ key }) => (browsing = key !== "Enter") || add();
  list.onchange = () => browsing || add();
  return box("picker", control, members(name, chosen));
}

export const wordsIn = (typed) => typed.split(/,\s+|,$/).map((word) => word.trim()).filter(Boolean);

export function wordPicker(name, label, chosen) {
  const input = element("input", { id: name, placeholder: "Type a word, then Enter", autocapitalize: "none" });
  const onsubmit = (event) => {
    event.preventDefault();
    go({ [name]: [...new Set([...chosen, ...wordsIn(input.value)])] });
  };
  return element("form", { className: "picker", autocomplete: "off", onsubmit },
    box("control", element("label", { htmlFor: name }, label), input), members(name, chosen));
}
