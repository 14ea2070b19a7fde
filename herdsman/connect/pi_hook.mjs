// Hands Pi the messages that wait for its session when it is about to rest. `herdsman connect pi` lists it in Pi's settings.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

import { getAgentDir } from "@earendil-works/pi-coding-agent";

// The bridge's own entry says how Herdsman is run, and with which home.
async function verdict(cwd) {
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
    const { reason } = await verdict(cwd).catch(() => ({}));
    if (!reason) return;
    const message = { type: "custom_message", customType: "herdsman", content: reason, display: true };
    return { entries: [...entries, message], continue: true };
  });
}
