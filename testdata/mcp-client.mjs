// Makes the calls on standard input through the official TypeScript client, and prints the last
// result. The arguments are a command to start, or a URL with its token.
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [first, ...rest] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(
  first.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(first), { requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } } })
    : new StdioClientTransport({ command: first, args: rest, env: process.env }),
);
const { tools } = await client.listTools();
let result;
for (const call of JSON.parse(await text(process.stdin))) {
  if (!tools.some((tool) => tool.name === call.name)) throw new Error(`${call.name} is not listed`);
  result = await client.callTool(call);
}
await client.close();
console.log(result.content.at(-1).text);
