// Talking to the server.

export const NO_ANSWER = "egomem does not answer. Check that its computer is awake, and that egomem is running there.";

// A device that has been shut out must not go on showing what it has.
export function refusal(contentType, body) {
  const { error, is_unpaired } = contentType?.includes("json") ? JSON.parse(body) : { error: body };
  if (is_unpaired) {
    document.body.hidden = true;
    location.replace("./");
  }
  return new Error(error ?? "That address is damaged.");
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
