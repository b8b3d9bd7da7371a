// Draws one limiter's figures, and the calls of the latest burst.

import { byId, element, setText } from './dom.js';

const MAX_SLOTS = 200;

const STATES = {
  running: { mark: '▶', words: 'running', meaning: 'it has a permit' },
  waiting: { mark: '…', words: 'waiting', meaning: 'it is in the queue' },
  live: { mark: '✓', words: 'live', meaning: 'it ran, and gave a real answer' },
  fallback: { mark: '↩', words: 'reached the fallback', meaning: 'it was rejected, and got a cheap substitute answer' },
  rejected: { mark: '✕', words: 'rejected', meaning: 'it never ran, and got an error' },
  stopped: { mark: '■', words: 'stopped', meaning: 'it was ended early from this page' },
  failed: { mark: '!', words: 'failed', meaning: 'it threw; see the log' },
};

const REASONS = {
  FULL: 'no permit was free, and it could not wait. Either every place in the queue was taken, or the timeout is 0',
  KEY_FULL: 'its tenant already had all the permits that one tenant may have',
  TIMEOUT: 'no permit came within the timeout',
  EVICTED: 'a call of a higher priority, or of a quieter tenant, took its place in the queue',
  UNAVAILABLE: 'Redis could not be reached',
};

const FULL_BUT_FOR_RESERVE = 'it may not use the reserved permits, no other was free, and it could not wait';

let drawnCalls;

export function drawLimiter(stats, reserved) {
  setText('name', stats.name);
  setText('running', stats.running);
  setText('limit', stats.limit);
  setText('running-note', describeRunning(stats, reserved));
  setText('waiting', stats.waiting);
  setText('capacity', stats.queueSize);
  setText('waiting-note', describeWait(stats));
  setText('rejected', stats.rejected);
  setText('totals', describeTotals(stats));
  drawSlots('permits', stats.running, stats.limit, reserved);
  drawSlots('places', stats.waiting, stats.queueSize);
  drawHolders(stats);
}

function describeRunning({ observeOnly, peakRunning }, reserved) {
  if (observeOnly) return 'Observing only: every call runs, also over the limit.';
  return reserved > 0 ? `The round ${reserved} are reserved for high priority.` : `Recent peak: ${peakRunning}.`;
}

function describeWait({ queueSize, queueTimeout }) {
  if (queueSize === 0) return 'No new call waits: there is no queue.';
  if (parseInt(queueTimeout) === 0) return 'No new call waits: the timeout is 0.';
  return queueTimeout ? `A new call waits at most ${queueTimeout}.` : 'A task waits as long as it takes.';
}

function describeTotals({ rejectedByReason, admitted, observeOnly, wouldReject }) {
  const totals = [...Object.entries(rejectedByReason).filter(([, count]) => count > 0), ['admitted', admitted]];
  if (observeOnly || wouldReject > 0) totals.push(['would have been rejected while observing', wouldReject]);
  return totals.map(([name, count]) => `${count} ${name}`).join(' · ');
}

function drawSlots(id, taken, size, reserved = 0) {
  const length = Math.min(Math.max(taken, size), MAX_SLOTS);
  const kindOf = (slot) => (slot >= taken ? '' : slot < size ? 'taken' : 'taken over');
  const reserveOf = (slot) => (slot >= size - reserved && slot < size ? ' reserved' : '');
  byId(id).replaceChildren(...Array.from({ length }, (_, slot) => element('span', kindOf(slot) + reserveOf(slot))));
}

function drawHolders({ trackHolders, holders = [] }) {
  byId('holders-card').hidden = !trackHolders;
  const rows = holders.map(({ heldForMillis, origin = '–', thread }) => [`${(heldForMillis / 1000).toFixed(1)} s`, origin, thread]);
  byId('holders').replaceChildren(...(rows.length ? rows : [['–', 'nobody', '–']])
    .map((cells) => element('tr', '', ...cells.map((cell) => element('td', '', cell)))));
}

export function drawBurst({ calls: outcomes, reserves }) {
  if (JSON.stringify(outcomes) === drawnCalls) return;
  drawnCalls = JSON.stringify(outcomes);

  const calls = outcomes.map((outcome, index) => ({ ...outcome, number: index + 1, state: stateOf(outcome) }));
  setText('calls-title', calls.length ? `The latest calls, to ${calls[0].limiter}` : 'No calls yet');
  setText('hint', hintFor(calls));
  setText('summary', summarize(calls));
  byId('calls').replaceChildren(...distinct(calls, 'group').map((group) => groupItem(group, calls.filter((call) => call.group === group))));
  byId('reasons').replaceChildren(...distinct(calls, 'reason').filter(Boolean).map((reason) => {
    const numbers = calls.filter((call) => call.reason === reason).map((call) => call.number);
    const meaning = reason === 'FULL' && reserves[calls[0].limiter] > 0 ? FULL_BUT_FOR_RESERVE : REASONS[reason];
    return element('li', '', element('strong', '', reason), ` ${ranges(numbers)}: ${meaning ?? 'rejected'}.`);
  }));
  const usual = ['running', 'waiting', 'live', 'fallback'];
  byId('key').replaceChildren(...Object.keys(STATES)
    .filter((state) => usual.includes(state) || calls.some((call) => call.state === state))
    .map(keyItem));
}

// Only a scenario names its groups, and each scenario has a limiter of its own.
function hintFor([first]) {
  if (!first) return 'Fire a burst, or choose a scenario.';
  return first.group ? document.querySelector(`[data-limiter="${first.limiter}"] + p`).textContent : '';
}

function stateOf({ state, running }) {
  if (state === 'PENDING') return running ? 'running' : 'waiting';
  return state.toLowerCase();
}

const distinct = (calls, field) => [...new Set(calls.map((call) => call[field]))];

function summarize(calls) {
  return Object.entries(STATES)
    .map(([state, { words }]) => [calls.filter((call) => call.state === state).length, words])
    .filter(([count]) => count > 0)
    .map((count) => count.join(' '))
    .join(', ');
}

function groupItem(group, calls) {
  const title = element('p', '', ...(group ? [element('strong', '', `${group}: `)] : []), summarize(calls));
  return element('div', 'group', title, element('ol', '', ...calls.map(callItem)));
}

function callItem({ number, state, reason }) {
  const { mark, words } = STATES[state];
  const item = element('li', `call ${state}`, `${number} ${mark}`);
  item.title = item.ariaLabel = `Call ${number}: ${words}${reason ? `, ${reason}` : ''}`;
  return item;
}

function keyItem(state) {
  const { mark, words, meaning } = STATES[state];
  return element('li', '', element('span', `call ${state}`, mark), element('span', '', element('dfn', '', words), `: ${meaning}`));
}

// [1, 2, 3, 7] is "for calls 1–3, 7".
function ranges(numbers) {
  const firsts = numbers.filter((number) => !numbers.includes(number - 1));
  const lasts = numbers.filter((number) => !numbers.includes(number + 1));
  const spans = firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  return `for ${numbers.length === 1 ? 'call' : 'calls'} ${spans.join(', ')}`;
}
