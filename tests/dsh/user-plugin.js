/** Stands in for the user: gives `verdicts` in turn to requests for approval, and notes each in the file `asked`. */

import { appendFileSync } from "node:fs";

/**
 * @param {{on(event: string, listener: (request: {callId: string, reason: string}) => unknown): unknown}} ctx
 * @param {{verdicts: string[]}} config
 */
export function apply(ctx, { verdicts }) {
  const remaining = [...verdicts];
  ctx.on("approval/request", async ({ callId, reason }) => {
    appendFileSync("asked", `${JSON.stringify({ callId, reason })}\n`);
    return remaining.shift();
  });
}
