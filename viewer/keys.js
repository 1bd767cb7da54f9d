// The keyboard. The help sheet lists these same bindings.
import {toggleEmptyLanes} from './corner.js';
import {byId, hideTooltip} from './dom.js';
import {toggleFollowing} from './follow.js';
import {pan, select, show, widestView, zoom, zoomTo} from './navigate.js';
import {pointer} from './pointer.js';
import {state, update} from './state.js';
import {stepInstance, stepMiss, stepStretch} from './steps.js';
import {switchTheme} from './theme.js';

/** Keys that act for as long as they are held, by their place on the keyboard.
 * @type {Record<string, (seconds: number) => void>} */
const HELD = {
    KeyW: seconds => zoom(Math.exp(-4 * seconds), pointer.share),
    KeyS: seconds => zoom(Math.exp(4 * seconds), pointer.share),
    KeyA: seconds => pan(-seconds),
    KeyD: seconds => pan(seconds),
    ArrowLeft: seconds => pan(-seconds),
    ArrowRight: seconds => pan(seconds),
    ArrowUp: seconds => byId('scroller').scrollBy(0, -900 * seconds),
    ArrowDown: seconds => byId('scroller').scrollBy(0, 900 * seconds),
};

function fit() {
    if (state.selection) zoomTo(state.selection);
    else show(state.range ?? widestView());
}

function measureSelection() {
    const {selection} = state;
    if (selection) update({range: {from: selection.begin, to: selection.end + 1}});
}

function clear() {
    if (state.selection) select(null);
    else update({range: null});
}

function search() {
    update({page: 'timeline', tab: 'events'});
    byId('events').querySelector('input')?.focus();
}

/** @type {{key: string, shown?: string, text: string, act: () => void}[]} */
export const BINDINGS = [
    {key: 'f', text: 'Zoom to the selection', act: fit},
    {key: '0', text: 'Show the whole trace', act: () => show(widestView())},
    {key: 'n', text: 'Next instance', act: () => stepInstance(false)},
    {key: 'N', shown: 'Shift N', text: 'Previous instance', act: () => stepInstance(true)},
    {key: 'm', text: 'Next miss', act: () => stepMiss(false)},
    {key: 'M', shown: 'Shift M', text: 'Previous miss', act: () => stepMiss(true)},
    {key: 'g', text: 'Next stretch between gaps', act: () => stepStretch(false)},
    {key: 'G', shown: 'Shift G', text: 'Previous stretch', act: () => stepStretch(true)},
    {key: 'e', text: 'Hide or show the lanes that are empty here', act: toggleEmptyLanes},
    {key: 'r', text: 'Make the selection the range', act: measureSelection},
    {key: 'Escape', shown: 'Esc', text: 'Clear the selection, then the range', act: clear},
    {key: '/', text: 'Search events and logs', act: search},
    {
        key: 'q',
        text: 'Show or hide the panel',
        act: () => update({tab: state.tab ? '' : 'selection'}),
    },
    {
        key: 'o',
        text: 'Overview or timeline',
        act: () => update({page: state.page === 'overview' ? 'timeline' : 'overview'}),
    },
    {key: 'p', text: 'Pause or follow a recording', act: toggleFollowing},
    {key: 't', text: 'Light or dark', act: switchTheme},
    {key: '?', text: 'This sheet', act: () => byId('help').click()},
];

/** @type {Set<string>} */
const held = new Set();
let isMoving = false;

/** @param {number} before */
function keepMoving(before) {
    isMoving = held.size > 0;
    if (!isMoving) return;
    requestAnimationFrame(now => {
        for (const code of held) HELD[code](Math.min(Math.max(now - before, 0) / 1000, 0.1));
        keepMoving(now);
    });
}

/** @param {KeyboardEvent} event */
function press(event) {
    const {target, code, key} = event;
    const isTyping = target instanceof HTMLInputElement && target.type === 'search';
    if (isTyping && key === 'Escape' && !target.value) target.blur();
    if (
        isTyping ||
        target instanceof HTMLSelectElement ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        document.querySelector('dialog[open]')
    )
        return;
    const binding = BINDINGS.find(one => one.key === key);
    if (code in HELD && state.page === 'timeline') {
        if (!event.repeat) HELD[code](0.03);
        held.add(code);
        if (!isMoving) keepMoving(performance.now());
    } else if (binding) {
        binding.act();
    } else {
        return;
    }
    hideTooltip();
    event.preventDefault();
}

export function startKeys() {
    addEventListener('keydown', press);
    addEventListener('keyup', ({code}) => held.delete(code));
    addEventListener('blur', () => held.clear());
}
