// The URL holds all state. A value that is absent takes its default.

const LISTS = ["others", "a", "b"];
// The server keeps its answers for as long as this stays the same.
export const visit = crypto.randomUUID();

export function current() {
  const asked = new URLSearchParams(location.search);
  return { ...Object.fromEntries(asked), ...Object.fromEntries(LISTS.map((name) => [name, asked.getAll(name)])) };
}

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `?${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

// Changes the state. What is typed but not yet sent goes with it.
export function go(changes = {}) {
  const edited = [...document.querySelectorAll("input[name]")].filter((input) => input.value !== input.defaultValue);
  const address = query({ ...current(), ...Object.fromEntries(edited.map(({ name, value }) => [name, value.trim()])), ...changes });
  if (address !== location.search) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

// The server's answer, or an error that carries its hint and its kind.
export async function ask(path, values = {}, signal = undefined) {
  const response = await fetch(path + query({ ...values, visit }), { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The explorer has stopped. Run `vecstore explore` again, and open the address that it prints.");
  });
  if (response.status === 404) throw new Error("The explorer was restarted, and has a new address. Open the one that `vecstore explore` printed.");
  const json = response.headers.get("Content-Type") === "application/json";
  const answer = json ? await response.json() : { error: `The explorer answered: ${response.statusText}.` };
  if (!response.ok) throw Object.assign(new Error(answer.error), { hint: answer.hint, kind: answer.kind });
  return answer;
}
