// An agent that runs many conversations at once through replicas of `tuckaway proxy`.
// Usage: node node_agent.cjs CONVERSATIONS REPLICA_URL...   It prints what each conversation saw, as JSON.

const OpenAI = require("openai");

const [count, ...urls] = process.argv.slice(2);
const defaultHeaders = { "X-Tuckaway-Token": process.env.TUCKAWAY_TOKEN };
const replicas = urls.map((url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "made-up", defaultHeaders, maxRetries: 0 }));
let requests = 0;
let failures = 0;

// Stands in for a load balancer: the replicas take turns, and a request that fails goes to the next.
async function balanced(send) {
  const first = requests++;
  try {
    return await send(replicas[first % replicas.length]);
  } catch (error) {
    if (error.status) throw error;
    failures++;
    return send(replicas[(first + 1) % replicas.length]);
  }
}

const rows = (length, row) => Array.from({ length }, (_, n) => row(n));

const tools = {
  read_log: ({ service }) =>
    rows(200, (n) => `2026-03-01T10:00:${10 + (n % 50)}Z INFO ${service} served request ${n} in ${n % 90} ms\n`).join(""),
  list_orders: () => JSON.stringify(rows(150, (n) => ({ id: n, customer: `c-${n * 7919}`, total: n * 3 }))),
  retrieve: async (body) => (await balanced((client) => client.post("/tuckaway/retrieve", { body }))).text,
};

async function converse(service, definitions) {
  const messages = [{ role: "user", content: service }];
  for (;;) {
    const reply = await balanced((client) => client.chat.completions.create({ model: "mock", messages, tools: definitions }));
    const { message } = reply.choices[0];
    messages.push(message);
    if (!message.tool_calls) return messages;
    for (const { id, function: call } of message.tool_calls) {
      messages.push({ role: "tool", tool_call_id: id, content: await tools[call.name](JSON.parse(call.arguments)) });
    }
  }
}

async function main() {
  const listing = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const { result } = await replicas[0].post("/tuckaway/mcp", { body: listing });
  const { name, description, inputSchema } = result.tools.find((tool) => tool.name === "retrieve");
  const definitions = [{ name, description, parameters: inputSchema }, { name: "read_log" }, { name: "list_orders" }].map(
    (definition) => ({ type: "function", function: definition }),
  );
  const conversations = await Promise.all(rows(Number(count), (n) => converse(`service-${n}`, definitions)));
  console.log(JSON.stringify({ conversations, failures }));
}

main();
