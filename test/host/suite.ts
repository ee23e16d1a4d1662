/** Runs inside VS Code's extension host, as @vscode/test-electron expects: `run` rejects if anything fails. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';

const root = () => vscode.workspace.workspaceFolders![0].uri;
const file = (name: string) => vscode.Uri.joinPath(root(), name);
const execute = vscode.commands.executeCommand;
const activeInput = () => vscode.window.tabGroups.activeTabGroup.activeTab?.input as { viewType?: string };

async function until(check: () => unknown) {
  for (const deadline = Date.now() + 60_000; ; await new Promise((resolve) => setTimeout(resolve, 100))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** What "Copy Diagnosis as Markdown" gives for the active page. */
async function diagnosis() {
  await until(() => assert.match(activeInput().viewType!, /ttftLens/));
  await vscode.env.clipboard.writeText('nothing');
  await execute('ttftLens.copyDiagnosis');
  return vscode.env.clipboard.readText();
}

/** One read-only file, `memory:/day.otlp.jsonl`, that is on no disk. */
function serveFromMemory(content: Uint8Array) {
  const refuse = () => Promise.reject(vscode.FileSystemError.NoPermissions());
  const stat = ({ path }: vscode.Uri) => {
    if (path !== '/day.otlp.jsonl') throw vscode.FileSystemError.FileNotFound();
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: content.length };
  };
  const provider = {
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => new vscode.Disposable(() => {}),
    stat,
    readFile: (uri: vscode.Uri) => (stat(uri), content),
    ...{ readDirectory: refuse, createDirectory: refuse, writeFile: refuse, delete: refuse, rename: refuse },
  };
  return vscode.workspace.registerFileSystemProvider('memory', provider, { isReadonly: true });
}

const TESTS: Record<string, () => Promise<void>> = {
  async 'registers every command of the manifest'() {
    const extension = vscode.extensions.getExtension('ttft-lens.ttft-lens')!;
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands) assert(registered.includes(command), command);
  },

  async 'is the default editor of .har, .otlp.json and .otlp.jsonl'() {
    for (const name of ['chat.har', 'one.otlp.json', 'day.otlp.jsonl']) {
      await execute('vscode.open', file(name));
      await until(() => assert.equal(activeInput().viewType, 'ttftLens.editor'));
      await execute('workbench.action.closeAllEditors');
    }
  },

  async 'leaves other JSON as text until it is asked to open it'() {
    await execute('vscode.open', file('plain.json'));
    await until(() => assert(activeInput() instanceof vscode.TabInputText));
    await execute('ttftLens.open');
    assert.match(await diagnosis(), /takes 1\.00 s/);
  },

  async 'opens several files, or a folder, as one set'() {
    await execute('ttftLens.open', file('plain.json'), [file('plain.json'), file('day.otlp.jsonl')]);
    assert.match(await diagnosis(), /121 requests/);
    await execute('workbench.action.closeAllEditors');
    await execute('ttftLens.open', file('folder'));
    assert.match(await diagnosis(), /2 requests/);
  },

  async 'reads a virtual file system'() {
    const registration = serveFromMemory(await vscode.workspace.fs.readFile(file('day.otlp.jsonl')));
    await execute('ttftLens.open', vscode.Uri.parse('memory:/day.otlp.jsonl'));
    assert.match(await diagnosis(), /120 requests/);
    await execute('workbench.action.closeAllEditors');
    registration.dispose();
  },

  async 'makes a ttft-lens.json, and judges by it once it changes'() {
    await execute('ttftLens.open', file('day.otlp.jsonl'));
    assert.match(await diagnosis(), /500 ms budget/);
    await execute('ttftLens.editSettings');
    assert.equal(vscode.window.activeTextEditor?.document.uri.path, file('ttft-lens.json').path);
    await execute('workbench.action.closeActiveEditor');
    await vscode.workspace.fs.writeFile(file('ttft-lens.json'), Buffer.from('{ "preset": "voice" }'));
    await until(async () => assert.match(await diagnosis(), /300 ms budget/));
  },
};

export async function run() {
  const results: Record<string, string | null> = {};
  for (const [name, test] of Object.entries(TESTS)) {
    results[name] = await test().then(
      () => null,
      (error) => String(error.stack),
    );
    await execute('workbench.action.closeAllEditors');
  }
  writeFileSync(file('results.json').fsPath, JSON.stringify(results));
  const failures = Object.values(results).filter(Boolean);
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
}
