// The last seconds of one limiter. The axis is time, so a while in which the application did not answer stays blank.

import { byId, setText } from './dom.js';

const WINDOW_MILLIS = 15_000;
// A sample stands for the time since the one before it, but for no longer than this.
const WIDEST_BAR_MILLIS = 1200;
// After a longer silence, as when the browser froze the tab, nobody knows when the rejections in it happened.
const LONGEST_GAP_MILLIS = 3000;

let samples = [];

export function clearHistory() {
  samples = [];
}

export function record(stats) {
  const to = performance.now();
  const last = samples.at(-1);
  const from = Math.max(last?.to ?? 0, to - WIDEST_BAR_MILLIS);
  const before = last && to - last.to <= LONGEST_GAP_MILLIS ? last.stats : stats;
  // The total falls when the application restarts.
  const rejected = Math.max(0, stats.rejected - before.rejected);
  samples.push({ from, to, stats, bars: { running: stats.running, waiting: stats.waiting, rejected } });
}

export function drawHistory() {
  const start = performance.now() - WINDOW_MILLIS;
  samples = samples.filter((sample) => sample.to > start);
  const peak = Math.max(1, ...samples.map(({ stats, bars }) => Math.max(stats.limit, bars.running + bars.waiting + bars.rejected)));

  const chart = byId('history');
  setText('peak', peak);
  chart.setAttribute('viewBox', `0 0 ${WINDOW_MILLIS} ${peak}`);
  chart.replaceChildren(...samples.flatMap(({ from, to, bars }) => {
    let y = peak;
    return Object.entries(bars).filter(([, height]) => height > 0).map(([kind, height]) => {
      y -= height;
      const bar = document.createElementNS(chart.namespaceURI, 'rect');
      Object.entries({ class: kind, x: from - start, y, width: to - from, height }).forEach((entry) => bar.setAttribute(...entry));
      return bar;
    });
  }));
}
