/**
 * The DSH plugin: offers the tools of `visionq mcp` as DSH's own.
 *
 * One unhandled rejection ends DSH, and on 0.1 an `apply` that throws stops it booting. So nothing escapes from here.
 */

import { setTimeout as sleep } from "node:timers/promises";

import { describeCaller } from "./caller.js";
import { toBlocks } from "./content.js";
import { readLaunch } from "./launch.js";
import { McpClient } from "./mcp-client.js";

/** @import { Context, McpTool, Tool } from "./types.js" */

export const name = "visionq";
// On DSH 0.1 a missing injected service stops the boot, so every other one is looked up when needed.
export const inject = ["tools"];

/** How long DSH's boot waits for the tools. A server that is slower adds them when it is ready. */
const DEFAULT_BOOT_WAIT_MS = 10_000;

/**
 * DSH awaits this before the first turn.
 * @param {Context} ctx
 * @param {{bootWaitMs?: unknown} | null} [config] Has no schema, because DSH 0.1 refuses to boot when one fails.
 */
export async function apply(ctx, config) {
  const bootWaitMs = typeof config?.bootWaitMs === "number" ? config.bootWaitMs : DEFAULT_BOOT_WAIT_MS;
  const registered = registerTools(ctx).catch((error) =>
    warn(`no tools. ${error}. Run \`visionq dsh install\` again, then restart DSH.`),
  );
  const late = await Promise.race([registered, sleep(bootWaitMs, true, { ref: false })]);
  if (late) warn("the server is slow to start, so DSH goes on without its tools for now.");
}

/** @param {Context} ctx */
async function registerTools(ctx) {
  const client = new McpClient(readLaunch(ctx));
  ctx.effect(() => () => client.close());
  for (const tool of await client.listTools()) {
    try {
      ctx.tools.register(toDshTool(ctx, client, tool));
    } catch (error) {
      warn(`skipped the tool ${tool.name}. ${error}`);
    }
  }
}

/**
 * @param {Context} ctx
 * @param {McpClient} client
 * @param {McpTool} tool
 * @returns {Tool}
 */
function toDshTool(ctx, client, { name, description, inputSchema }) {
  return {
    name,
    description,
    parameters: inputSchema,
    output: { schema: { type: "array" }, render: (_args, blocks) => blocks },
    isConcurrencySafe: () => true,
    async execute(args, execution) {
      const _meta = { "visionq/caller": await describeCaller(ctx, execution) };
      return toBlocks(ctx, await client.callTool({ name, arguments: args, _meta }, execution.signal));
    },
  };
}

/** @param {string} message */
function warn(message) {
  console.warn(`visionq: ${message}`);
}
