// A Pi extension: at the end of a turn, continues the turn with any messages that are waiting for the session.
// `herdsman connect pi` writes this file's absolute path into Pi's settings, so the file must not move.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

import { getAgentDir } from "@earendil-works/pi-coding-agent";

// Runs `herdsman hook` and returns its answer. The command and the home come from the bridge's entry in mcp.json.
async function runHook(cwd) {
  const { mcpServers } = JSON.parse(await readFile(join(getAgentDir(), "mcp.json"), "utf8"));
  const { command, args, env } = mcpServers["herdsman-hub"];
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
  const hook = promisify(execFile)(command, [...args.slice(0, args.indexOf("mcp")), "hook"], options);
  hook.child.stdin.on("error", () => {}).end(JSON.stringify({ stop_hook_active: false }));
  return JSON.parse((await hook).stdout);
}

export default function (pi) {
  pi.on("agent_before_settle", async ({ outcome, entries }, { cwd }) => {
    if (outcome !== "completed") return;
    const { reason } = await runHook(cwd).catch(() => ({}));
    if (!reason) return;
    const message = { type: "custom_message", customType: "herdsman", content: reason, display: true };
    return { entries: [...entries, message], continue: true };
  });
}
