// Polls the chosen limiter and the burst, and carries out what the visitor asks for.

import { clearHistory, drawHistory, record } from './chart.js';
import { byId, setText } from './dom.js';
import { drawBurst, drawLimiter } from './draw.js';
import { NoAnswer, Refusal, request } from './server.js';
import { editedSettings, hasUnappliedEdits, haveSameSettings, showSettings } from './settings.js';
import { TypingError, millis, wholeNumber } from './typed.js';

const POLL_MILLIS = 200;
const SILENCE_MILLIS = 1500;
const MAX_CALLS = 200;
const MAX_WORK_MINUTES = 1;
const CONFLICT = 409;

const limiterUrl = () => `actuator/concurrencylimiters/${byId('limiter').value}`;

// Counts the visitor's actions, so that an answer to an older question is not taken for the present.
let epoch = 0;
let unansweredSince;
// The one message on the page. It goes at the next action, or when `holds` says that it is no longer true.
let message;

// Also polls in a hidden tab, so that the chart is true when the visitor comes back.
async function poll() {
  const asked = epoch;
  unansweredSince ??= performance.now();
  const answers = await Promise.all([request('GET', limiterUrl()), request('GET', 'burst')]).catch(() => null);
  if (answers) unansweredSince = undefined;
  if (answers && asked === epoch) show(...answers);
  setTimeout(poll, POLL_MILLIS);
}

function show(stats, burst) {
  drawLimiter(stats, burst.reserves[stats.name] ?? 0);
  drawBurst(burst);
  showSettings(stats);
  record(stats);
  if (message?.holds?.(stats, burst) === false) tell();
}

// A page that is loaded during a burst shows that burst's limiter.
async function start() {
  const burst = await request('GET', 'burst').catch(() => null);
  if (burst?.underWay && burst.calls.length && epoch === 0) byId('limiter').value = burst.calls[0].limiter;
  poll();
}

// Runs by the clock, so that it goes on while a poll hangs.
function tick() {
  const silent = performance.now() - unansweredSince > SILENCE_MILLIS;
  setText('offline', silent ? 'The application does not answer, so these figures are old. Still trying…' : '');
  document.body.classList.toggle('stale', silent);
  drawHistory();
}

function tell(next) {
  epoch++;
  if (message) setText(message.id, '');
  message?.input?.removeAttribute('aria-invalid');
  message = next;
  if (!message) return;
  setText(message.id, message.text);
  byId(message.id).classList.toggle('problem', Boolean(message.problem));
  message.input?.setAttribute('aria-invalid', 'true');
  message.input?.focus();
}

// The action may return a message. If the visitor has moved on by then, nothing is said.
async function act(id, action) {
  if (message?.action === action) return;
  const sending = { id, action, text: 'Sending…' };
  tell(sending);
  const result = await action().catch(describeFailure);
  if (message !== sending) return;
  tell(result && { id, ...result });
  if (result) byId(message.id).scrollIntoView({ block: 'nearest' });
}

function describeFailure(error) {
  const failure = { text: error.message, problem: true };
  if (error instanceof TypingError) return { ...failure, input: error.input };
  if (error instanceof NoAnswer) return { ...failure, holds: () => false };
  if (error instanceof Refusal && error.status === CONFLICT) return { ...failure, holds: (_, burst) => burst.underWay };
  return failure;
}

// On a narrow screen the figures are below the buttons.
function reveal() {
  if (byId('view').offsetTop > byId('scenarios').offsetTop) byId('view').scrollIntoView();
  else scrollTo(0, 0);
}

async function fire() {
  const { calls, work } = byId('burst').elements;
  await request('POST', 'burst', {
    limiter: byId('limiter').value,
    calls: wholeNumber(calls, 1, MAX_CALLS),
    workMillis: millis(work, MAX_WORK_MINUTES),
  });
  reveal();
}

async function play(button) {
  byId('limiter').value = button.dataset.limiter;
  clearHistory();
  // The chart draws the rejections since the sample before, so it needs one from before the first call.
  record(await request('GET', limiterUrl()));
  const { settingsRestored } = await request('POST', 'burst/scenario', { name: button.id });
  reveal();
  if (settingsRestored) return { id: 'calls-result', text: 'The changed settings were put back for this scenario.' };
}

async function stop() {
  await request('DELETE', 'burst');
}

async function apply() {
  const change = editedSettings();
  if (Object.keys(change).length === 0) return { text: 'These settings are in force already.' };
  try {
    const applied = await request('POST', limiterUrl(), change);
    showSettings(applied, true);
    return { text: 'Applied.', holds: (stats) => haveSameSettings(stats, applied) };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    // It may have arrived all the same, and then a poll shows that.
    return { text: `${error.message} The dashed fields are not in force.`, problem: true, holds: hasUnappliedEdits };
  }
}

function on(target, type, id, action) {
  target.addEventListener(type, (event) => {
    event.preventDefault();
    act(id, action);
  });
}

on(byId('burst'), 'submit', 'burst-result', fire);
on(byId('resize'), 'submit', 'resize-result', apply);
on(byId('stop'), 'click', 'calls-result', stop);
byId('scenarios').querySelectorAll('button').forEach((button) => on(button, 'click', 'scenarios-result', () => play(button)));
// The second click of a double click would repeat the action, or hit whatever has scrolled under the pointer.
document.addEventListener('click', (event) => {
  if (event.detail > 1 && event.target.closest('button')) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
document.addEventListener('input', () => tell());
byId('limiter').addEventListener('change', clearHistory);
setInterval(tick, POLL_MILLIS);
start();
