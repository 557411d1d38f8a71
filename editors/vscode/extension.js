// Starts `plumb lsp`, which does all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function restart() {
  await deactivate();
  const command = vscode.workspace.getConfiguration("plumb").get("path", "plumb");
  const documentSelector = ["**/*.ron", "**/*.lua"].map((pattern) => ({ scheme: "file", pattern }));
  client = new LanguageClient("plumb", "Plumb", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    const message = `Cannot run "${command} lsp". Install Plumb, or say where it is in the setting plumb.path.`;
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "plumb.path");
    }
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("plumb.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("plumb.path") && restart()),
  );
  restart();
}

/** @returns {Promise<void>} */
async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

module.exports = { activate, deactivate };
