/** A call of one of our tools in the chat: its pictures, and the text that the model got. */

import { element } from "./client-element.js";
import { gallery } from "./client-gallery.js";
import { fileUrl } from "./client-routes.js";
import { say } from "./client-words.js";

/** @import { ToolBlock } from "./web-types.js" */

const MOST_THUMBNAILS = 6;

/**
 * @param {string} tool
 * @param {ToolBlock} block
 * @param {string} session
 */
export function card(tool, { argsRaw, call, content, isError, meta }, session) {
  const text = content?.flatMap((part) => part.text ?? []).join("\n");
  const pictures = (meta?.pictures ?? []).map(({ path, label }) => ({ url: fileUrl(path, session), label }));
  const summary = element(
    "summary",
    {},
    element("b", {}, tool),
    element("span", {}, summarise(argsRaw ?? call?.argsRaw ?? "")),
    !content && element("i", {}, say("running")),
  );
  const body = text && element("pre", { className: isError ? "vq-error" : "" }, text);
  return element(
    "div",
    { className: "vq vq-card" },
    element("details", { open: pictures.length === 0 }, summary, body),
    pictures.length > 0 && gallery(pictures, MOST_THUMBNAILS),
  );
}

/** @param {string} json The call's arguments, which may be unfinished. */
function summarise(json) {
  try {
    const entries = Object.entries(JSON.parse(json));
    return entries.map(([name, value]) => (typeof value === "string" ? value : `${name} ${value}`)).join(" · ");
  } catch {
    return "";
  }
}
