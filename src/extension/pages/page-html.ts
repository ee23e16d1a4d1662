import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import type { PageSetup } from '../../protocol';

const escapeAttribute = (text: string) => text.replace(/[&"'<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The page's shell. It holds nothing from a trace, and its policy lets it reach no address. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, setup: PageSetup): string {
  const nonce = randomBytes(18).toString('base64');
  const asset = (name: string) => escapeAttribute(webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString());
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="${escapeAttribute(vscode.env.language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>TTFT Lens</title>
<link rel="stylesheet" href="${asset('main.css')}">
</head>
<body>
<div id="root" data-setup="${escapeAttribute(JSON.stringify(setup))}"></div>
<script nonce="${nonce}" src="${asset('main.js')}"></script>
</body>
</html>`;
}
