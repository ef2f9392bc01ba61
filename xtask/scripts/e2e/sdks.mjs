// Drives both servers with the official TypeScript SDK. Run by sdks.py: BINARY URL TOKEN.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(`${process.env.E2E_NODEPACKAGES}/`);
const load = (...names) =>
  Object.assign({}, ...names.map((name) => require(`@modelcontextprotocol/${name}`)));
const current = load("client", "client/stdio");
const first = load("sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js");
const [binary, url, token] = process.argv.slice(2);

async function call(client, name, args) {
  const { content, isError } = await client.callTool({ name, arguments: args });
  const answer = JSON.parse(content[0].text);
  assert.equal(Boolean(isError), "error" in answer);
  return answer;
}

const toolNames = async (client) => (await client.listTools()).tools.map((tool) => tool.name);

async function useMemory(client) {
  assert.deepEqual(await toolNames(client), ["search_context", "read_context", "list_context", "recall_context"]);
  const [{ citation_id }] = await call(client, "search_context", { query: "tomatoes" });
  assert.match((await call(client, "read_context", { citation_id })).body, /twelve minutes/);
  const refusal = await call(client, "read_context", { citation_id: "knowledge/watering.md" });
  assert.equal(refusal.error.code, "arguments.invalid");
  await assert.rejects(call(client, "submit_note", {}), { code: -32602 });
}

async function useIntake(client) {
  assert.deepEqual(await toolNames(client), ["submit_note"]);
  const answer = await call(client, "submit_note", { title: "Gate", text: "Locked at dusk." });
  assert.equal(answer.status, "awaiting-review");
}

async function tour(sdk, options, revision) {
  const stdio = (command) =>
    new sdk.StdioClientTransport({ command: binary, args: [command], env: process.env });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  for (const [transport, use] of [
    [stdio("mcp"), useMemory],
    [new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit }), useMemory],
    [stdio("intake"), useIntake],
  ]) {
    const client = new sdk.Client({ name: "e2e", version: "1" }, options);
    await client.connect(transport);
    if (revision) assert.equal(client.getNegotiatedProtocolVersion(), revision);
    await use(client);
    await client.close();
  }
  console.log(revision ?? "version 1 of the SDK");
}

for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
  await tour(current, { supportedProtocolVersions: [revision] }, revision);
}
await tour(current, { versionNegotiation: { mode: "auto" } }, "2026-07-28");
await tour(first, {});
