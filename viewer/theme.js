// Colours. The palette for names has no red, and meaning is never carried by hue alone.
import {state, update, watch} from './state.js';

const NAMES = /** @type {const} */ ([
    'surface',
    'band',
    'line',
    'grid',
    'ink',
    'faint',
    'accent',
    'bad',
    'ready',
    'blocked',
    'quiet',
    'graph',
    'job',
    'own',
    'interrupt',
    'preemption',
    'blocking',
    'sleep',
    'scheduler',
    'unknown',
]);
const PALETTE = [
    '#77aadd',
    '#55c1a2',
    '#b7a2e4',
    '#bbcc44',
    '#8fd6f5',
    '#f2a9bd',
    '#9bcf8f',
    '#9db4f5',
    '#c9b8a0',
    '#6fbfc9',
];
/** For text on any colour of the palette. */
export const DARK_INK = '#12181f';

/** For text on a colour that the trace chose. @param {number} value A pixel. */
export const inkOn = value =>
    ((value >> 8) & 0xff) * 2 + (value & 0xff) < 330 ? '#ffffff' : DARK_INK;

/** The style sheet's colours, as #rrggbb. */
export const colours = /** @type {Record<typeof NAMES[number], string>} */ ({});

/** @param {number} index */
export const paletteColour = index => PALETTE[index % PALETTE.length];

/** @param {string} name */
export function nameColour(name) {
    let hash = 0;
    for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 65521;
    return paletteColour(hash);
}

/** @param {string} kind Of a part of an account. */
export const partColour = kind => colours[NAMES.find(name => name === kind) ?? 'unknown'];

export function switchTheme() {
    update({theme: state.theme === 'dark' ? 'light' : 'dark'});
}

export const systemTheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';

update({theme: systemTheme});
watch(['theme'], () => {
    document.documentElement.dataset.theme = state.theme;
    const style = getComputedStyle(document.documentElement);
    for (const name of NAMES) colours[name] = style.getPropertyValue(`--${name}`).trim();
});
