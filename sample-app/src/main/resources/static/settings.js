// The form that changes a limiter.

import { byId } from './dom.js';
import { millis, wholeNumber } from './typed.js';

const MAX_SIZE = 200;
const MAX_TIMEOUT_MINUTES = 10;

const READERS = {
  maxConcurrent: (input) => wholeNumber(input, 0, MAX_SIZE),
  queueSize: (input) => wholeNumber(input, 0, MAX_SIZE),
  queueTimeout: (input) => `${millis(input, MAX_TIMEOUT_MINUTES)}ms`,
  observeOnly: (input) => input.checked,
};

const inputs = [...byId('resize').querySelectorAll('input')];
const propertyOf = (input) => (input.type === 'checkbox' ? 'checked' : 'value');

let shown = {};

const isEdited = (input) => input.name in shown && String(input[propertyOf(input)]) !== String(shown[input.name]);

// A field is written only when its setting changes, so that polling does not undo typing.
export function showSettings(stats, overwrite) {
  for (const input of inputs) {
    // An executor lacks some settings.
    input.labels[0].hidden = !(input.name in stats);
    if (overwrite || shown.name !== stats.name || shown[input.name] !== stats[input.name]) {
      input[propertyOf(input)] = stats[input.name] ?? '';
    }
  }
  byId('timeout-note').hidden = !('queueTimeout' in stats);
  shown = stats;
  inputs.forEach((input) => input.classList.toggle('unapplied', isEdited(input)));
}

export const hasUnappliedEdits = () => inputs.some(isEdited);

// Only these are sent, so that a value beyond this page's bounds, set from elsewhere, is not in the way.
export function editedSettings() {
  return Object.fromEntries(inputs.filter(isEdited).map((input) => [input.name, READERS[input.name](input)]));
}

export const haveSameSettings = (one, other) => inputs.every(({ name }) => one[name] === other[name]);
