// Starts `plumb lsp` and `plumb debug`, which do all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {string} */
function program() {
  return vscode.workspace.getConfiguration("plumb").get("path", "plumb");
}

/**
 * With no launch.json, F5 debugs the test file that is open, or else plays the project in a window.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {vscode.DebugConfiguration} configuration
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(folder, configuration) {
  const file = vscode.window.activeTextEditor?.document.fileName ?? "";
  const guess = file.endsWith(".test.lua") ? { test: file } : { window: true };
  const whole = configuration.request ? configuration : { type: "plumb", request: "launch", name: "Plumb", ...guess };
  return { cwd: folder?.uri.fsPath, ...whole };
}

/** @returns {Promise<void>} */
async function restart() {
  await deactivate();
  const command = program();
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
    vscode.debug.registerDebugConfigurationProvider("plumb", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("plumb", {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["debug"]),
    }),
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
