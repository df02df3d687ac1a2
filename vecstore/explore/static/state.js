// The URL holds all state. A value that is absent takes its default.

export const current = () => Object.fromEntries(new URLSearchParams(location.search));

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `?${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

// The server's answer, or an error that carries its hint.
export async function ask(path, values = {}, signal = undefined) {
  const response = await fetch(path + query(values), { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The explorer has stopped. Start it again with `vecstore explore`.");
  });
  const json = response.headers.get("Content-Type") === "application/json";
  const answer = json ? await response.json() : { error: `The explorer answered: ${response.statusText}.` };
  if (!response.ok) throw Object.assign(new Error(answer.error), { hint: answer.hint });
  return answer;
}
