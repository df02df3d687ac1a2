// Keeps the form, the URL and the view in step.

import { element, problem } from "./panels.js";
import { ask, current, query } from "./state.js";
import { changesView, wordView } from "./views.js";

const byId = (id) => document.getElementById(id);
const form = byId("question");
const main = document.querySelector("main");
const options = (values) => values.map((value) => new Option(value, value));
let showing = new AbortController();
let completing = new AbortController();

function go(values) {
  if (query(values) !== location.search) history.pushState(null, "", query(values));
  show();
}

function link(values, text) {
  const href = query(values);
  return element("a", { href, onclick: follow }, text);
}

function follow(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(event.currentTarget.href).searchParams));
  scrollTo(0, 0);
}

function showForm(state, outline) {
  const { extent, epochs, documents, additive } = outline;
  form.hidden = false;
  form.word.value = state.word ?? "";
  form.step.replaceChildren(...options([...new Set([...outline.steps, state.step])]));
  form.step.value = state.step;
  for (const label of form.querySelectorAll("[data-view]")) label.hidden = state.view === "changes";
  form.step.parentElement.hidden ||= form.step.length < 2;
  byId("periods").replaceChildren(...options(outline.suggestions));
  const facet = outline.suggestions.find((period) => period.startsWith("all@"));
  byId("extent").textContent = [
    additive ? `${documents.toLocaleString("en")} documents in` : "Word2vec vectors for",
    `${epochs.toLocaleString("en")} epochs, ${extent.join(" to ")}.`,
    additive ? `A period is an epoch or a range such as ${outline.periods[0]}` : "A period is one epoch",
  ].join(" ") + (facet ? `; a facet is written ${facet}.` : ".");
}

// Fills the periods that the user left open, which the form shows as placeholders.
function settle(before, after, defaults) {
  [form.before.value, form.after.value] = [before ?? "", after ?? ""];
  [form.before.placeholder, form.after.placeholder] = defaults;
  return [before || defaults[0], after || defaults[1]];
}

function advice(title) {
  return element("section", {}, element("h2", {}, title), element("p", {},
    "Run ", element("code", {}, "vecstore demo"), " for an example, or ",
    element("code", {}, "vecstore ingest NAME FILE"), " for your own documents. Then reload this page."));
}

async function build(signal) {
  const asked = current();
  const { names, first } = await ask("corpora", {}, signal);
  const corpus = asked.corpus ?? first;
  const changes = asked.view === "changes";
  byId("corpus").replaceChildren(...options(names));
  byId("corpus").value = corpus;
  byId("corpus").parentElement.hidden = !names.length;
  for (const [id, view] of [["to-word", ""], ["to-changes", "changes"]]) {
    const ariaCurrent = changes === Boolean(view) ? "page" : "false";
    Object.assign(byId(id), { href: query({ ...asked, corpus, view }), onclick: follow, ariaCurrent });
  }
  document.title = [changes ? "What changed" : asked.word, corpus, "vecstore"].filter(Boolean).join(" · ");
  form.hidden ||= !names.includes(corpus);
  if (!names.length) return [advice("This database has no corpus yet")];

  const outline = await ask("outline", { corpus }, signal);
  form.hidden ||= !outline.epochs;
  if (!outline.epochs) return [advice("This corpus has no documents")];
  const state = { step: outline.step, ...asked };
  showForm(state, outline);
  settle(state.before, state.after, outline.periods);
  if (!changes && !state.word) form.word.focus();
  const view = {
    corpus, outline, signal, settle,
    changes: byId("to-changes").href,
    link: (word, periods) => link({ ...asked, corpus, view: "", word, ...periods }, word),
  };
  return (changes ? changesView : wordView)(view, state);
}

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  main.ariaBusy = "true";
  const parts = await build(signal).catch((error) => [problem(error)]);
  if (signal.aborted) return;
  main.replaceChildren(...parts);
  main.ariaBusy = "false";
}

form.onsubmit = (event) => {
  event.preventDefault();
  go({ ...current(), corpus: byId("corpus").value, ...Object.fromEntries(new FormData(form)) });
};
form.step.onchange = () => form.requestSubmit();
form.word.oninput = async (event) => {
  // Choosing a completion is not typing.
  if (event.inputType === "insertReplacementText" || !(event instanceof InputEvent)) return form.requestSubmit();
  completing.abort();
  const { signal } = (completing = new AbortController());
  const values = { corpus: byId("corpus").value, start: form.word.value };
  const terms = await ask("completions", values, signal).catch(() => []);
  if (!signal.aborted) byId("completions").replaceChildren(...options(terms));
};
byId("corpus").onchange = ({ target }) => go({ corpus: target.value, view: current().view, word: current().word });
addEventListener("popstate", show);
show();
