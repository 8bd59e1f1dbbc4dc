// agent.cjs NIGHTFIX CHECKOUT: mends a night through the official MCP client, as an agent with the skill file would.
// The report is on standard input. Prints each step's result as JSON.
const fs = require("node:fs");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const [command, checkout] = process.argv.slice(2);
const client = new Client({ name: "scripted-agent", version: "1" });
const seen = { progress: [], waits: 0 };

async function call(name, parameters = {}) {
  const onprogress = (step) => seen.progress.push(step.message);
  const { isError, structuredContent: result } = await client.callTool({ name, arguments: parameters }, undefined, {
    onprogress,
  });
  if (isError) throw new Error(`${name}: ${result.error}`);
  if (!result.running) return result;
  seen.waits += 1;
  return call("wait", { job: result.job });
}

function edit(from, to) {
  const file = `${checkout}/shapes.py`;
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(from, to));
}

async function main() {
  await client.connect(new StdioClientTransport({ command, args: ["mcp", "--repo", checkout], env: process.env }));
  try {
    seen.tools = (await client.listTools()).tools.map((tool) => tool.name);
    const report_text = fs.readFileSync(0, "utf8");
    seen.triage = await call("triage", { report_text });
    seen.run = await call("run", { report_text, wait_seconds: 0 });
    seen.brief = await call("brief");
    const tests = seen.brief.briefs[0].tests;
    edit("width + height", "width - height");
    seen.wrong = await call("verify", { tests });
    edit("width - height", "width * height");
    seen.test = await call("test", { tests });
    seen.right = await call("verify", { tests, summary: "--Multiply the sides" });
    seen.status = await call("status");
    seen.export = await call("export");
  } finally {
    await client.close();
  }
  console.log(JSON.stringify(seen));
}

main();
