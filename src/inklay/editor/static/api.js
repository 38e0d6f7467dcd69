// Talking to the server. A request waits for a stopped server to come back.

import { $ } from "./dom.js";

const RETRY_MS = 1500;
const [FORBIDDEN, GONE] = [403, 410];

/** Something that the user can be told as it is. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function request(path, body) {
  for (;;) {
    const response = await fetch(`/api/${path}`, body ? { method: "POST", body } : {}).catch(
      () => null,
    );
    // A restarted server refuses this tab until its new address has been opened.
    $("#stopped").hidden = response !== null && response.status !== FORBIDDEN;
    if (response?.ok) return response;
    if ($("#stopped").hidden) {
      const { detail } = await response.json().catch(() => ({}));
      const fallback = "Something went wrong in inklay. Your work is as it was.";
      throw new Refusal(typeof detail === "string" ? detail : fallback, response.status);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const upload = async ({ name, data }) =>
  (await request(`notes?name=${encodeURIComponent(name.toWellFormed())}`, data)).json();

/** Ask about a note, and send its file again if the server no longer has it. */
export async function ask(note, path, fields = {}) {
  const body = JSON.stringify(fields, (_, value) => value?.toWellFormed?.() ?? value);
  const send = () => request(`notes/${note.key}/${path}`, body);
  try {
    return await send();
  } catch (error) {
    if (error.status !== GONE) throw error;
    await upload(note);
    return send();
  }
}
