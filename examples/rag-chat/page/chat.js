/** The two lines with `ttftFetch` are all that the probe needs. */
import { createTtftFetch } from 'ttft-lens/browser';

const { tracesUrl, delaysMs } = await (await fetch('/settings.json')).json();
const ttftFetch = createTtftFetch({ endpoint: tracesUrl, resource: { 'service.name': 'chat-page' } });
const [form, log] = ['form', 'main'].map((name) => document.querySelector(name));

/** Stands for work on the main thread, such as rendering a long history. */
function busy(ms) {
  for (const endMs = performance.now() + ms; performance.now() < endMs;);
}

const paragraph = (className, textContent) => Object.assign(document.createElement('p'), { className, textContent });

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = '', read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith('data: ')).map((line) => JSON.parse(line.slice('data: '.length)));
  }
}

async function ask(question, answer) {
  busy(delaysMs.preflight);
  const response = await ttftFetch('/api/chat', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ question }),
  });
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  for await (const { type, text } of eventsOf(response)) {
    if (type === 'status') answer.textContent = text;
    else if (answer.classList.contains('status')) {
      busy(delaysMs.render);
      answer.classList.remove('status');
      answer.textContent = text;
    } else answer.append(text);
  }
  if (answer.classList.contains('status')) throw new Error('No answer came. The terminal says why.');
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const question = form.question.value;
  const answer = paragraph('answer status', '…');
  log.prepend(paragraph('question', question), answer);
  await ask(question, answer).catch((error) => (answer.textContent = error.message));
  answer.classList.add('done');
});
form.querySelector('button').disabled = false;
