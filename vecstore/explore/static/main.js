// Keeps the header and the sections in step with the URL.

import { element, link, problem, text } from "./elements.js";
import { overview } from "./overview.js";
import { section } from "./panels.js";
import { wordsIn } from "./pickers.js";
import { ask, current, go, query } from "./state.js";
import { wordPage } from "./word.js";

const [main, nav, search, wordBox, corpusList, completions] =
  ["main", "nav", "#search", "#word", "#corpus", "#completions"].map((selector) => document.querySelector(selector));
const options = (values) => values.map((value) => new Option(value, value));
const outlines = new Map();
// The sections in the page, by key, each with its element and a way to stop its requests.
let shown = new Map();
let corpora, latest, completing;

const advice = (title) => [section(title, [], () => text(
  "Run ", element("code", {}, "vecstore demo"), " for an example, or ",
  element("code", {}, "vecstore ingest NAME FILE"), " for your own documents. Then reload this page."))];

function showHeader(corpus, word, onWord) {
  const tab = (view, label, here) => Object.assign(link({ view }, label), { ariaCurrent: here ? "page" : "false" });
  nav.replaceChildren(tab("changes", "What changed", !onWord), word ? tab("", `“${word}”`, onWord) : "");
  document.title = [onWord ? word : "What changed", corpus, "vecstore"].join(" · ");
  corpusList.value = corpus;
  wordBox.value = word ?? "";
}

async function plan(page) {
  if (!corpora) {
    corpora = await ask("corpora");
    corpusList.replaceChildren(...options(corpora.names));
    search.hidden = corpusList.parentElement.hidden = !corpora.names.length;
  }
  if (!corpora.names.length) return advice("This database has no corpus yet");
  const state = current();
  const corpus = (page.corpus = state.corpus ?? corpora.first);
  if (!state.corpus) history.replaceState(null, "", query({ corpus, ...state }));
  const onWord = Boolean(state.word) && state.view !== "changes";
  showHeader(corpus, state.word, onWord);
  if (!outlines.has(corpus)) outlines.set(corpus, await ask("outline", { corpus }));
  page.outline = outlines.get(corpus);
  if (!page.outline.filled) return advice("This corpus has no documents");
  return (onWord ? wordPage : overview)(page, state);
}

// Leaves alone each section whose inputs are the same, unless it failed.
function arrange(page, sections) {
  const focused = document.activeElement.id;
  const heights = [...main.children].map((child) => child.offsetHeight);
  const next = new Map(sections.map(({ key, draw }, place) => {
    key = JSON.stringify([page.corpus, key]);
    if (shown.has(key) && !shown.get(key).drawn.querySelector("[role=alert]")) return [key, shown.get(key)];
    const requests = new AbortController();
    const drawn = draw({ ...page, signal: requests.signal });
    // It keeps its forerunner's height while it loads, so that the page does not jump.
    if (heights.length === sections.length) drawn.style.setProperty("--was", `${heights[place]}px`);
    return [key, { drawn, requests }];
  }));
  for (const [key, old] of shown) {
    if (next.get(key) === old) continue;
    old.requests.abort();
    old.drawn.remove();
  }
  [...next.values()].forEach(({ drawn }, place) => drawn.isConnected || main.insertBefore(drawn, main.children[place]));
  shown = next;
  document.getElementById(focused)?.focus({ preventScroll: true });
}

async function show() {
  const page = (latest = {});
  main.ariaBusy = "true";
  const sections = await plan(page).catch((error) => [section("", [], () => problem(error))]);
  if (page !== latest) return;
  arrange(page, sections.filter(Boolean));
  main.ariaBusy = "false";
}

search.onsubmit = (event) => {
  event.preventDefault();
  const [word, ...others] = wordsIn(wordBox.value);
  go({ view: "", word, k: "", ...(others.length && { others }) });
  scrollTo(0, 0);
};
wordBox.oninput = async (event) => {
  // Choosing a completion is not typing.
  if (event.inputType === "insertReplacementText" || !(event instanceof InputEvent)) return search.requestSubmit();
  completing?.abort();
  const { signal } = (completing = new AbortController());
  const terms = await ask("completions", { corpus: corpusList.value, start: wordBox.value }, signal).catch(() => []);
  if (!signal.aborted) completions.replaceChildren(...options(terms));
};
// Periods, steps and groups belong to one corpus.
corpusList.onchange = () => go({ corpus: corpusList.value, before: "", after: "", step: "", field: "", a: [], b: [] });
addEventListener("popstate", show);
main.replaceChildren();
show();
