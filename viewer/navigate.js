// Moving the view and the selection.
import {clamp} from './format.js';
import {deadlineOf} from './names.js';
import {hasValues, itemFrom, mostNotable, shiftFor} from './pieces.js';
import {source} from './source.js';
import {state, update, wholeTrace} from './state.js';

const NARROWEST = 20;
const MARGIN = 0.01;
const NARROWING_STEPS = 64;

/** @param {Interval} range */
export const lengthOf = ({from, to}) => to - from;

/** The nearest view that keeps the trace in sight. @param {Interval} range */
export function fitted(range) {
    const {to: duration} = wholeTrace();
    const first = -Math.max(duration * MARGIN, NARROWEST / 2),
        last = duration - first;
    const length = clamp(lengthOf(range), Math.max(NARROWEST, duration / 2 ** 46), last - first);
    const from = clamp((range.from + range.to - length) / 2, first, last - length);
    return {from, to: from + length};
}

export const widestView = () => fitted({from: -(2 ** 62), to: 2 ** 62});

/** @param {Interval} range */
export const show = range => update({view: fitted(range), follows: false});

/** @param {number} share Of the view's width. */
export function pan(share) {
    const {from, to} = state.view,
        step = (to - from) * share;
    show({from: from + step, to: to + step});
}

/** @param {number} factor @param {number} share Where the time that stays put is, from 0 to 1. */
export function zoom(factor, share) {
    const {from, to} = state.view;
    const length = lengthOf(fitted({from: 0, to: (to - from) * factor}));
    if (state.follows && state.status.live) {
        update({view: {from: to - length, to}});
        return;
    }
    const start = from + (to - from - length) * share;
    show({from: start, to: start + length});
}

/** Brings a moment to the middle, and zooms in if the view is wide. @param {number} time */
export function goToTime(time, widest = wholeTrace().to / 100) {
    const half = Math.min(lengthOf(state.view), widest) / 2;
    update({page: 'timeline'});
    show({from: time - half, to: time + half});
}

/** @param {Item | null} selection */
export function select(selection) {
    update({
        selection,
        explanation: null,
        marker: null,
        sought: null,
        tab: state.tab || (selection ? 'selection' : ''),
    });
}

/** @param {Item} item */
export function zoomTo({key, begin, end}) {
    const length = Math.max(end - begin, Math.min(deadlineOf(key), (end - begin) * 4));
    if (length && !hasValues(key)) show({from: begin - length * 0.25, to: begin + length * 1.25});
    else goToTime(begin);
}

/** @param {Item} item */
export function goTo(item) {
    update({page: 'timeline'});
    select(item);
    zoomTo(item);
    update({sought: {key: item.key}});
}

/** Goes to the instance of a family that begins at a time, or failing that to the time.
 * @param {Family | null} family @param {number} at */
export async function goToInstance(family, at) {
    const found =
        family && (await source.ask('locate', {family: family.family, name: family.name, at}));
    if (found) goTo(itemFrom(found));
    else goToTime(at);
}

/** Finds the member that a folded piece stands for, by asking for ever finer pictures of it.
 * @param {Item} folded */
export async function unfold(folded) {
    let item = folded;
    while (item.count > 1) {
        const range = {from: item.begin, to: item.end};
        const shift = shiftFor(range, NARROWING_STEPS);
        const {tracks} = await source.picture([item.key], range, shift);
        const inner = mostNotable(item.key, tracks[0], range, true);
        if (!inner || (inner.count > 1 && inner.end - inner.begin === lengthOf(range))) break;
        item = inner;
    }
    return item;
}

/** @param {Worst} worst @returns {Family} */
export const familyOfWorst = ({family, name, misses}) => ({family: misses ? 'miss' : family, name});
