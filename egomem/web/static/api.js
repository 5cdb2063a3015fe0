// Talking to the server.

export const NO_ANSWER = "egomem does not answer. Start egomem serve again, and open the address that it prints.";

export function refusal(contentType, body) {
  return new Error((contentType?.includes("json") ? JSON.parse(body).error : body) ?? "That address is damaged.");
}

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok) return response;
  throw refusal(response.headers.get("content-type"), await response.text());
}

export const get = async (path, query = {}) => (await request(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, fields = {}, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) body.append(name, value);
  return (await request(path, { method: "POST", body, signal })).json();
}

export const remove = (path) => request(path, { method: "DELETE" });

// What the memory held when the view was built.
export let contents;

export const loadContents = async () => (contents = await get("contents"));

// A browser shows a picture that it has had before without asking for it, even one that has been forgotten since.
export const pictureUrl = (path, query = {}) => `api/${path}?${new URLSearchParams({ ...query, erasures: contents.erasures })}`;

export const frameUrl = (recording, at, side) => pictureUrl(`recordings/${recording}/frame`, side ? { at, side } : { at });
