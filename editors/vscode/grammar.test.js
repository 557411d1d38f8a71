// Runs the grammar in the tokenizer that VS Code itself uses.

const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

test("each part of a level gets its scope", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("./ron.tmLanguage.json"),
  });
  const grammar = await registry.loadGrammar("source.ron");
  const line = String.raw`Box(size: -1.5e-3, /* /* a */ b */ c2: "é\"//", d: r#""x"#, e: None) // f: 1`;
  const scopes = new Map();
  for (const token of grammar.tokenizeLine(line, null).tokens) {
    scopes.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1));
  }
  const expected = {
    Box: "entity.name.type.ron",
    size: "variable.other.property.ron",
    "-1.5e-3": "constant.numeric.ron",
    " b ": "comment.block.ron",
    c2: "variable.other.property.ron",
    '\\"': "constant.character.escape.ron",
    "//": "string.quoted.double.ron",
    '"x': "string.quoted.other.ron",
    None: "constant.language.ron",
    "// f: 1": "comment.line.double-slash.ron",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, scopes.get(text)])), expected);
});
