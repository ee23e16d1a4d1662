/** Runs inside VS Code's extension host, as @vscode/test-electron expects: `run` rejects if anything fails. */
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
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

async function invoke(tool: string, input: object) {
  const { content } = await vscode.lm.invokeTool(`ttftLens_${tool}`, { input, toolInvocationToken: undefined });
  return JSON.parse((content[0] as vscode.LanguageModelTextPart).value);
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

  async 'gives an assistant the open set, a request and a comparison'() {
    await assert.rejects(invoke('diagnose', {}), /No traces are open/);
    await execute('ttftLens.open', file('day.otlp.jsonl'));
    await diagnosis();
    const set = await invoke('diagnose', {});
    assert.deepEqual([set.ttft.n, set.ttft.scope, set.ttft.p50.basis], [120, 'application', 'measured']);
    assert(set.diagnosis.missingEvidence.length > 0);
    const slowest = await invoke('explainRequest', { paths: ['day.otlp.jsonl'] });
    assert.equal(slowest.request.id, set.slowestRequestIds[0]);
    assert.deepEqual(await invoke('explainRequest', { requestId: slowest.request.id }), slowest);
    const compared = await invoke('compare', { before: ['day.otlp.jsonl'], after: [file('day.otlp.jsonl').fsPath] });
    assert.equal(compared.change.totalMs, 0);
    await assert.rejects(invoke('diagnose', { where: 'colour = red' }), /colour/);
    const [step] = set.steps;
    const estimate = await invoke('whatIf', { remove: [step.label] });
    assert(Math.abs(estimate.savedMs - step.savedMsIfFree) < 1);
    await assert.rejects(invoke('whatIf', {}), /Give a change/);

    await execute('ttftLens.copyEvidence');
    const copied = await vscode.env.clipboard.readText();
    assert.match(copied, /Observations; Hypotheses.*Missing evidence; Experiments; Risks/);
    assert.deepEqual(JSON.parse(copied.slice(copied.indexOf('\n{'))), set);
  },

  async 'lets an assistant read nothing outside the workspace'() {
    const beside = file('../beside.otlp.jsonl');
    await vscode.workspace.fs.copy(file('day.otlp.jsonl'), beside);
    mkdirSync(file('linked').fsPath);
    symlinkSync(file('..').fsPath, file('linked/up').fsPath, 'junction');
    for (const path of ['../beside.otlp.jsonl', beside.fsPath, 'linked/up/beside.otlp.jsonl', 'linked']) {
      await assert.rejects(invoke('diagnose', { paths: [path] }), /Only files inside the workspace/, path);
    }
    rmSync(file('linked').fsPath, { recursive: true });
  },

  async 'says that the backend ran out of memory, and goes on working'() {
    const capAt = (megabytes?: number) =>
      vscode.workspace.getConfiguration('ttftLens').update('engineMemoryMB', megabytes, true);
    await capAt(32);
    try {
      await assert.rejects(invoke('diagnose', { paths: ['wide.json'] }), /ran out of memory.*ttftLens\.engineMemoryMB/);
      assert.equal((await invoke('diagnose', { paths: ['day.otlp.jsonl'] })).ttft.n, 120);
    } finally {
      await capAt(undefined);
    }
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
