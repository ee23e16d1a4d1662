/** "Add a Probe…": puts a probe into the project as one file, and opens it at the lines that say how to use it. */
import * as vscode from 'vscode';
import { builtProbeFor, PROBE_NAMES, PROBES, usualFileName, type ProbeName } from '../../core/model/probes';
import { translatable } from '../../core/text/message';
import { pickOne } from '../dialogs/picks';
import type { Environment } from '../environment';
import { t } from '../language';
import { statOf } from '../uris';

const CHOICES: Record<ProbeName, { label: string; detail: string }> = {
  python: {
    label: translatable('Python server'),
    detail: translatable("Marks when the model's first text arrives, and when it leaves the server."),
  },
  node: {
    label: translatable('Node server'),
    detail: translatable("Marks when the model's first text arrives, and when it leaves the server."),
  },
  browser: {
    label: translatable('Web page'),
    detail: translatable('Times each turn from the key press to the paint.'),
  },
};

async function pickProbe(): Promise<ProbeName | undefined> {
  const items = PROBE_NAMES.map((name) => ({ name, label: t(CHOICES[name].label), detail: t(CHOICES[name].detail) }));
  return (await pickOne(items, t('Where should the probe run?')))?.name;
}

/** Asks for the kind, unless one is given. */
export async function addProbe({ context }: Environment, given?: unknown): Promise<void> {
  const name = PROBE_NAMES.find((one) => one === given) ?? (await pickProbe());
  if (!name) return;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const isTypeScriptProject = folder && (await statOf(vscode.Uri.joinPath(folder, 'tsconfig.json'))) !== undefined;
  const target = await vscode.window.showSaveDialog({
    title: t('Save the probe beside the code that will import it'),
    defaultUri: folder && vscode.Uri.joinPath(folder, usualFileName(name, isTypeScriptProject)),
  });
  if (!target) return;
  const built = builtProbeFor(name, target.path);
  if (!built) throw new Error(t('Give the probe a name such as {name}.', { name: usualFileName(name) }));
  const source = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(context.extensionUri, 'dist', built));
  await vscode.workspace.fs.writeFile(target, source);
  await vscode.window.showTextDocument(target);
  const { install } = PROBES[name];
  if (install) void vscode.window.showInformationMessage(t('The probe needs one package: {install}', { install }));
}
