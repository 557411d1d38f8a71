// Drives `plumb debug` with the client that VS Code's own debuggers are tested with. Build target/debug/plumb first.

const assert = require("node:assert");
const { mkdtempSync, realpathSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { contributes } = require("./package.json");

const FILES = {
  "main.ron": 'Level(entities: [(name: "lamp", script: "lamp.lua")])',
  "lamp.lua": `local lamp = {}
function lamp:on_start()
    for round = 1, 3 do
        wait(0.5)
        self.state.round = round
    end
    print("done")
end
return lamp`,
  "lamp.test.lua": 'test("it counts", "main.ron", function(t)\n  t:wait(2)\nend)',
};
const threadId = 1;

async function start(context) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "plumb é ")));
  for (const [name, text] of Object.entries(FILES)) {
    writeFileSync(join(cwd, name), text);
  }
  const client = new DebugClient(require.resolve("../../target/debug/plumb"), "debug", "plumb");
  client.defaultTimeout = 60000;
  await client.start();
  context.after(async () => {
    await client.stop();
    rmSync(cwd, { recursive: true });
  });
  const path = join(cwd, "lamp.lua");
  const go = async (request, reason, line) =>
    (await Promise.all([client.assertStoppedLocation(reason, { path, line }), client[request]({ threadId })]))[0];
  const value = async (expression) => (await client.evaluateRequest({ expression, frameId: 1 })).body.result;
  return { client, cwd, path, go, value };
}

test("it stops at a breakpoint, and steps through a wait and back", async (context) => {
  const { client, cwd, path, go, value } = await start(context);
  await client.hitBreakpoint({ cwd }, { path, line: 5 });
  assert.deepEqual([await value("round"), await value("level.tick")], ["1", "30"]);
  await go("nextRequest", "step", 3);
  await go("nextRequest", "step", 4);
  await go("nextRequest", "breakpoint", 5);
  assert.equal(await value("level.tick"), "60");
  await go("stepBackRequest", "step", 4);
  await go("reverseContinueRequest", "breakpoint", 5);
  assert.equal(await value("self.state.round"), "nil");
  await assert.rejects(value("self:despawn()"), /may only read/);
});

test("it shows state as a tree, and stops when that changes", async (context) => {
  const { client, cwd, path, go } = await start(context);
  await client.hitBreakpoint({ cwd, level: "main.ron" }, { path, line: 5 });
  await go("continueRequest", "breakpoint", 5);
  const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
  const { variablesReference } = scopes.find((scope) => scope.name === "State");
  const [{ name, value }] = (await client.variablesRequest({ variablesReference })).body.variables;
  assert.deepEqual([name, value], ["round", "1"]);
  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name })).body;
  await client.setBreakpointsRequest({ source: { path }, breakpoints: [] });
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId, condition: "round == 3" }] });
  await go("continueRequest", "data breakpoint", 5);
});

test("the extension's configuration for a test runs it to its end", async (context) => {
  const { client, cwd } = await start(context);
  const offered = contributes.debuggers[0].initialConfigurations.find((configuration) => configuration.test);
  await Promise.all([
    client.configurationSequence(),
    client.launch({ ...offered, cwd, test: join(cwd, "lamp.test.lua") }),
    client.assertOutput("stdout", "done\n"),
    client.waitForEvent("terminated"),
  ]);
});
