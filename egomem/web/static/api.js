// Talking to the server, and moving between views.

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("egomem does not answer. Start egomem serve again, and open the address that it prints.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Error((isJson ? (await response.json()).error : await response.text()) ?? "That address is damaged.");
}

export const get = async (path, query = {}) => (await request(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) body.append(name, value);
  return (await request(path, { method: "POST", body, signal })).json();
}

// How often this page has told the memory something, which may have changed any list.
export let changes = 0;

export async function tell(path, fields = {}) {
  await post(path, fields);
  changes += 1;
}

export const showAgain = () => dispatchEvent(new PopStateEvent("popstate"));

export const frameUrl = (recording, at, side) => `api/recordings/${recording}/frame?at=${at}${side ? `&side=${side}` : ""}`;

// A photo cannot go into the address, so the history entry keeps it.
export function go(query, photo) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  history.pushState({ photo }, "", search.size ? `?${search}` : "./");
  showAgain();
}
