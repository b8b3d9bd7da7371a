// Talks to the application: polls the limiter and the burst, and sends the two forms.

import { byId, drawBurst, drawLimiter, setText } from './draw.js';

const LIMITER = 'actuator/concurrencylimiters/quotes';
const BURST = 'burst';
const POLL_MILLIS = 200;
const TIMEOUT_MILLIS = 10_000;

const shownSettings = {};

async function request(method, url, body) {
  const response = await fetch(url, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  });
  const text = await response.text();
  const answer = text ? JSON.parse(text) : {};
  if (!response.ok) throw new Error(answer.detail ?? answer.error ?? `The answer was ${response.status}.`);
  return answer;
}

async function poll() {
  if (!document.hidden) {
    try {
      const [stats, outcomes] = await Promise.all([request('GET', LIMITER), request('GET', BURST)]);
      drawLimiter(stats);
      drawBurst(outcomes);
      showSettings(stats);
      setText('offline', '');
    } catch (error) {
      setText('offline', `These figures are stale: the application does not answer (${error.message}).`);
    }
  }
  setTimeout(poll, POLL_MILLIS);
}

// A field is written only when its setting changes, so that polling does not undo typing.
function showSettings(stats) {
  for (const input of byId('resize').querySelectorAll('input')) {
    if (shownSettings[input.name] !== stats[input.name]) {
      input.value = shownSettings[input.name] = stats[input.name];
    }
  }
}

function valuesOf(form) {
  const value = (input) => (input.type === 'number' ? input.valueAsNumber : input.value);
  return Object.fromEntries([...form.querySelectorAll('input')].map((input) => [input.name, value(input)]));
}

async function report(id, sent, success) {
  setText(id, '');
  const failure = await sent.then(() => null, (error) => error);
  byId(id).classList.toggle('problem', failure !== null);
  setText(id, failure?.message ?? success);
}

function postOnSubmit(id, url, success) {
  byId(id).addEventListener('submit', (event) => {
    event.preventDefault();
    report(`${id}-result`, request('POST', url, valuesOf(event.target)), success);
  });
}

postOnSubmit('burst', BURST, '');
postOnSubmit('resize', LIMITER, 'Applied.');
byId('stop').addEventListener('click', () => report('burst-result', request('DELETE', BURST), ''));
poll();
