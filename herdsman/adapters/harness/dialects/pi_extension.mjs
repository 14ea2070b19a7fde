// Gives Pi its MCP servers, asks the hub to permit its tool calls, and reports each model request's cost or error.
// pi.py sets HERDSMAN_PI, and reads what is sent from here.

import { homedir } from "node:os";
import { fileURLToPath } from "node:url";

const { hub, servers } = JSON.parse(process.env.HERDSMAN_PI);
const KINDS = { bash: "execute", edit: "edit", write: "edit", read: "read", ls: "read", grep: "search", find: "search" };

// Expands `@path`, `~/path` and file URLs as Pi does, so that the hub judges the path that Pi will use.
function expandPath(path) {
  const bare = path.replace(/^@/, "");
  return bare.startsWith("file://") ? fileURLToPath(bare) : bare.replace(/^~(?=\/|$)/, homedir());
}

export default function (pi) {
  for (const [name, server] of Object.entries(servers)) {
    pi.registerMcpServer(name, { ...server, exposure: "direct" });
  }

  pi.on("tool_call", async ({ toolName, input }, context) => {
    if (toolName.startsWith(`mcp__${hub}__`)) return;
    const request = {
      title: toolName,
      tool: toolName,
      kind: KINDS[toolName] ?? "other",
      paths: typeof input.path === "string" ? [expandPath(input.path)] : [],
      command: typeof input.command === "string" ? input.command : null,
    };
    if (!(await context.ui.confirm("herdsman", JSON.stringify(request)))) {
      return { block: true, reason: "Permission for this was refused." };
    }
  });

  pi.on("message_end", ({ message }, context) => {
    if (message.role !== "assistant") return;
    const error = message.stopReason === "error" ? message.errorMessage || "The model request failed." : null;
    const report = { error, tokens: message.usage?.totalTokens ?? 0, usd: message.usage?.cost?.total ?? 0 };
    context.ui.notify(JSON.stringify({ herdsman: report }));
  });
}
