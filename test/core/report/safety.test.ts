import { describe, expect, it } from 'vitest';
import { isPublic } from '../../../src/core/labels/values';
import { isPublicEventName, safeName } from '../../../src/core/privacy';
import { renderReport } from '../../../src/core/report';
import { chat, open, otlp, post, server, span } from '../traces';

const FORMATS = ['text', 'json', 'markdown', 'html', 'csv'];
const report = (format, set) => [...renderReport(format, set)].join('');
const setOf = (make, count = 12) =>
  open(Array.from({ length: count }, (_, at) => otlp(make(at), String(at + 1).padStart(32, '0'))).join('\n'));

describe('private values', () => {
  const PRIVATE = {
    'gen_ai.input.messages': 'PRIVATE',
    'gen_ai.prompt.0.content': 'PRIVATE',
    'input.value': 'PRIVATE',
    user_prompt: 'PRIVATE',
    searchQuery: 'PRIVATE',
    'user.id': 'PRIVATE',
    'session.id': 'PRIVATE',
    'enduser.role': 'PRIVATE',
    'http.request.header.x-region': 'PRIVATE',
    'ai.telemetry.metadata.region': 'PRIVATE',
    'metadata.team_alias': 'PRIVATE',
    'db.query.text': 'PRIVATE',
    'client.address': 'PRIVATE',
    'exception.message': 'PRIVATE',
    'acme.topic': 'a PRIVATE matter',
    'acme.setting': 'sk-PRIVATE-0123456789',
    'tenant.id': 'PRIVATE@example.com',
    'service.version': 'Bearer PRIVATE0123456789',
  };

  it.each(Object.entries(PRIVATE))('%s is masked on screen', (key, value) => {
    expect(isPublic(key, value)).toBe(false);
  });

  it.each([
    ['gen_ai.usage.input_tokens', 900],
    ['gen_ai.prompt.version', 'v12'],
    ['prompt.template_version', 'v12'],
    ['gen_ai.response.model', 'gpt-4o-mini-2024-07-18'],
    ['gen_ai.response.finish_reasons', ['stop']],
    ['http.route', '/items/{id}'],
    ['tenant.id', 'acme'],
    ['code.file.path', '/app/src/answer.py'],
  ])('%s is shown', (key, value) => {
    expect(isPublic(key, value)).toBe(true);
  });

  it.each(FORMATS)('reach no %s report, from attributes, names or addresses', (format) => {
    const set = setOf(() =>
      server('GET /answer?q=PRIVATE', 0, 900, { attributes: PRIVATE, resource: PRIVATE }, [
        post('https://me:PRIVATE@db.test/users/PRIVATE@example.com/find?key=PRIVATE', 0, 100),
        span("SELECT * FROM docs WHERE body = 'PRIVATE'", 100, 200),
        span('login password=PRIVATE', 200, 300),
        chat(300, 900, { firstContentMs: 500, attributes: { 'gen_ai.request.model': 'sk-PRIVATE-0123456789' } }),
      ]),
    );
    expect(report(format, set)).not.toMatch(/PRIVATE/);
  });

  it('make no label out of a key that nothing vouches for, unless its values repeat', () => {
    const labelsWith = (valueOf) =>
      setOf((at) => chat(0, 900, { attributes: { 'acme.lane': valueOf(at), region: `r${at}` } })).requests[0].labels;
    expect(labelsWith((at) => `lane-${at % 2}`)).toMatchObject({ 'acme.lane': 'lane-0', region: 'r0' });
    expect(labelsWith((at) => `word${at}`)).not.toHaveProperty(['acme.lane']);
  });

  it('follow a setting either way', () => {
    const root = chat(0, 900, { attributes: { 'user.cohort': 'beta', region: 'eu' } });
    const { labels } = open(otlp(root), { names: { attributes: { 'user.cohort': 'label', region: 'private' } } })
      .requests[0];
    expect([labels['user.cohort'], labels.region]).toEqual(['beta', undefined]);
  });

  it('stay out of names', () => {
    expect(safeName('GET /orders/60494115-84c3-4c3c-a5a4-6cdd1e033e8d/items/7')).toBe('GET /orders/{id}/items/{id}');
    expect(safeName('POST /v1/models/gemini-2.5-pro:streamGenerateContent?alt=sse')).toBe(
      'POST /v1/models/gemini-2.5-pro:streamGenerateContent',
    );
    expect(['First Token Stream Event', 'Input: tell me a secret'].map(isPublicEventName)).toEqual([true, false]);
  });
});

describe('hostile text', () => {
  const HOSTILE = '=1+1 <img src=x> [a](http://x.test) @someone `$(id)` | \u001b[31m\u009b\u202e\n# 检索';
  const set = setOf(() =>
    server(HOSTILE, 0, 900, {}, [span(HOSTILE, 0, 600), chat(600, 900, { firstContentMs: 700 })]),
  );

  it.each(FORMATS)('steers no terminal from %s, and stays readable', (format) => {
    const text = report(format, set);
    expect(['\u001b', '\u009b', '\u202e'].filter((control) => text.includes(control))).toEqual([]);
    expect(text).toContain('检索');
  });

  it('is no markup in HTML, which has no script and no address', () => {
    expect(report('html', set)).not.toMatch(/<img|<script|<a |(src|href)="(?!data:,")/);
  });

  it('is no markup, link, code or mention in Markdown', () => {
    const prose = report('markdown', set).replace(/^ *```[\s\S]*?^ *```/gm, '');
    expect(prose).not.toMatch(/<img|(?<!\\)\[a\]|http:\/\/|@someone|(?<!\\)`|^# /m);
  });

  it('is no formula in CSV', () => {
    expect(report('csv', set).split('\r\n')[1]).toContain(",'=1+1 ");
    expect(report('csv', set)).not.toMatch(/(^|[,;])"?[=+@-]/m);
  });
});

describe('secrets in unusual places', () => {
  it.each([
    'redis://:CANARY@cache:6379',
    'admin:CANARY@pg',
    'GET /bot123456789:AAHCANARYnqTcvCHvGWJxfSeofSAsK/sendMessage',
    'GET /search/how+do+I+treat+CANARY',
    'GET /search/%E7%97%85CANARY',
    'Authorization: Token CANARY123',
    'józef.CANARYé@exämple.de',
    'SELECT * FROM people WHERE name="CANARY" AND ssn=987654321',
  ])('reach neither a name nor a label: %s', (text) => {
    const resource = { 'redis.host': text };
    const set = setOf(() =>
      server('POST /a', 0, 900, { resource }, [span(text, 0, 600), chat(600, 900, { firstContentMs: 700 })]),
    );
    for (const format of FORMATS) expect(report(format, set)).not.toMatch(/CANARY|987654321/);
    expect(JSON.stringify(set.requests[0].labels)).not.toContain('CANARY');
  });

  it.each(['chat llama3:8b', 'chat claude-3-5-sonnet@20240620', 'token generation'])('leave %s as it is', (name) =>
    expect(safeName(name)).toBe(name),
  );
});
