/** Turns the server's result into DSH's content blocks. */

import { readFile } from "node:fs/promises";

/** @import { Block, Context, McpLink, McpResult } from "./types.js" */

/**
 * @param {Context} ctx
 * @param {McpResult} result
 * @returns {Promise<Block[]>}
 */
export async function toBlocks(ctx, { content, isError }) {
  // Throwing is the one way to mark a call as failed, and it carries only text.
  if (isError) throw new Error(content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n"));
  return Promise.all(content.map((part) => (part.type === "text" ? text(part.text) : attach(ctx, part))));
}

/**
 * An image that DSH refuses must not cost the model the rest of the result.
 * @param {Context} ctx
 * @param {McpLink} link
 * @returns {Promise<Block>}
 */
async function attach(ctx, { uri, name, mimeType }) {
  try {
    const data = await readFile(new URL(uri));
    const attachment = await ctx.get("attachments")?.saveImage({ data, mediaType: mimeType, name });
    if (!attachment) throw new Error("this profile keeps no attachments");
    return { type: "image", attachment };
  } catch (error) {
    return text(`${uri} is not attached. ${error}`);
  }
}

/**
 * @param {string} text
 * @returns {Block}
 */
function text(text) {
  return { type: "text", text };
}
