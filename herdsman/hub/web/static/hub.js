// Talks to the hub. The secret is in this origin's own storage, where no server on another port can read it.

class Offline extends Error {
  message = "The hub does not answer, so this may not have been done. What you typed is kept.";
}
export class SignedOut extends Error {}

const PROXY_ERRORS = [502, 503, 504];

export async function ask(path, { body, signal } = {}) {
  const headers = { Authorization: `Bearer ${localStorage.secret ?? ""}` };
  let response, text;
  try {
    response = await fetch(`/web${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
    text = await response.text();
  } catch (error) {
    throw signal?.aborted ? error : new Offline();
  }
  if (response.ok) return text;
  if (response.status === 401) throw new SignedOut();
  const isTheHubs = response.headers.get("Content-Type") === "application/json";
  if (!isTheHubs && PROXY_ERRORS.includes(response.status)) throw new Offline();
  throw new Error(isTheHubs ? JSON.parse(text).error.message : `${response.status} ${response.statusText}`);
}

export async function signIn(code) {
  const pick = (names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = pick(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "A browser";
  const system = pick(["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]) ?? "an unknown system";
  localStorage.secret = JSON.parse(await ask("/sign-in", { body: { code, name: `${browser} on ${system}` } })).secret;
}
