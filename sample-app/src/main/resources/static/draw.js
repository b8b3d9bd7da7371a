// Draws the page. What the server says is only ever set as text, never as markup.

const MAX_SLOTS = 200;
const HISTORY_BARS = 75;

const STATES = {
  PENDING: { mark: '…', words: 'running or waiting' },
  LIVE: { mark: '✓', words: 'live' },
  FALLBACK: { mark: '↩', words: 'reached the fallback' },
  STOPPED: { mark: '■', words: 'stopped' },
  FAILED: { mark: '!', words: 'failed' },
};

const REASONS = {
  FULL: 'every permit and every place in the queue was taken',
  TIMEOUT: 'no permit came within the timeout',
  EVICTED: 'a newer call took the place in the queue',
  INTERRUPTED: 'the burst was stopped during the wait',
  UNAVAILABLE: 'Redis could not be reached',
};

const samples = [];
let rejectedBefore;
let drawnCalls;

export const byId = (id) => document.getElementById(id);

// Unchanged text is left alone, or a screen reader would announce it again.
export function setText(id, value) {
  if (byId(id).textContent !== String(value)) byId(id).textContent = value;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function drawLimiter(stats) {
  setText('running', stats.running);
  setText('limit', stats.limit);
  setText('waiting', stats.waiting);
  setText('capacity', stats.queueSize);
  setText('rejected', stats.rejected);
  const reasons = Object.entries(stats.rejectedByReason).filter(([, count]) => count > 0);
  const totals = [...reasons, ['admitted', stats.admitted]];
  setText('totals', totals.map(([name, count]) => `${count} ${name}`).join(' · '));
  drawSlots('permits', stats.running, stats.limit);
  drawSlots('places', stats.waiting, stats.queueSize);
  drawHistory(stats);
}

function drawSlots(id, taken, size) {
  const length = Math.min(Math.max(taken, size), MAX_SLOTS);
  byId(id).replaceChildren(...Array.from({ length }, (_, slot) => element('span', slot < taken ? 'taken' : '')));
}

function drawHistory({ running, waiting, rejected, limit, queueSize }) {
  // The total falls when the application restarts.
  samples.push({ running, waiting, rejected: Math.max(0, rejected - (rejectedBefore ?? rejected)) });
  samples.splice(0, samples.length - HISTORY_BARS);
  rejectedBefore = rejected;

  const room = Math.min(limit + queueSize, MAX_SLOTS);
  const peak = Math.max(1, room, ...samples.map((sample) => sample.running + sample.waiting + sample.rejected));
  const chart = byId('history');
  setText('peak', peak);
  chart.setAttribute('viewBox', `0 0 ${HISTORY_BARS} ${peak}`);
  chart.replaceChildren(...samples.flatMap((sample, index) => {
    const x = HISTORY_BARS - samples.length + index;
    let y = peak;
    return Object.entries(sample).map(([kind, height]) => {
      y -= height;
      const bar = document.createElementNS(chart.namespaceURI, 'rect');
      Object.entries({ class: kind, x, y, width: 0.8, height }).forEach((entry) => bar.setAttribute(...entry));
      return bar;
    });
  }));
}

export function drawBurst(outcomes) {
  if (JSON.stringify(outcomes) === drawnCalls) return;
  drawnCalls = JSON.stringify(outcomes);

  const calls = outcomes.map((outcome, index) => ({ ...outcome, number: index + 1 }));
  const counts = Object.entries(STATES)
    .map(([state, { words }]) => [calls.filter((call) => call.state === state).length, words])
    .filter(([count]) => count > 0);
  setText('summary', counts.map((count) => count.join(' ')).join(', ') || 'None yet. Fire one.');
  byId('calls').replaceChildren(...calls.map(callItem));

  const reasons = new Set(calls.map((call) => call.reason).filter(Boolean));
  byId('reasons').replaceChildren(...[...reasons].map((reason) => {
    const numbers = calls.filter((call) => call.reason === reason).map((call) => call.number);
    const why = REASONS[reason] ?? 'rejected';
    return element('li', '', element('strong', '', `↩ ${reason}`), ` ${ranges(numbers)}: ${why}.`);
  }));
}

function callItem({ number, state, reason }) {
  const { mark, words } = STATES[state];
  const item = element('li', state.toLowerCase(), `${number} ${mark}`);
  item.title = item.ariaLabel = `Call ${number}: ${words}${reason ? `, ${reason}` : ''}`;
  return item;
}

// [1, 2, 3, 7] is "for calls 1–3, 7".
function ranges(numbers) {
  const firsts = numbers.filter((number) => !numbers.includes(number - 1));
  const lasts = numbers.filter((number) => !numbers.includes(number + 1));
  const spans = firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  return `for ${numbers.length === 1 ? 'call' : 'calls'} ${spans.join(', ')}`;
}
