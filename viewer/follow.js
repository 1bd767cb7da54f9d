// Keeps up with a trace that is still being read or recorded.
import {isAwaitingPieces} from './cache.js';
import {lengthOf, widestView} from './navigate.js';
import {source} from './source.js';
import {state, update, watch} from './state.js';

const POLL_MS = 150;
const LIVE_WINDOW_NS = 2e9;

/** @returns {Interval} */
function followedView(length = lengthOf(state.view)) {
    if (!state.status.live) return widestView();
    const to = Math.max(state.status.duration, length);
    return {from: to - length, to};
}

export function toggleFollowing() {
    if (!state.status.live) return;
    update(state.follows ? {follows: false} : {follows: true, view: followedView()});
}

/** News makes every picture stale, so it waits until the last news has been drawn. */
async function pause() {
    do await new Promise(resolve => setTimeout(resolve, POLL_MS));
    while (isAwaitingPieces());
}

async function followStatus() {
    while (!state.status.done) {
        await pause();
        const before = state.status,
            status = (await source.ask('status')) ?? before;
        const layout =
            (status.entries !== before.entries || status.done) && (await source.ask('layout'));
        update({status, isDone: status.done, layout: layout || state.layout});
        if (state.follows) update({view: followedView()});
    }
}

let reportAsked = '';

/** With many names it is megabytes long, so it is fetched only for a view that shows it. */
async function followReport() {
    const {page, tab, follows, status, awaitsReport} = state;
    const latest = `${status.report} ${status.done}`;
    const isShown = page === 'overview' || tab === 'statistics' || !source.isServer;
    const isPaused = status.live && !follows && reportAsked;
    if (!isShown || isPaused || awaitsReport || latest === reportAsked) return;
    reportAsked = latest;
    update({awaitsReport: true});
    update({report: (await source.ask('report')) ?? state.report, awaitsReport: false});
}

export function startFollowing() {
    if (state.follows) update({view: followedView(LIVE_WINDOW_NS)});
    watch(['status', 'page', 'tab', 'follows', 'awaitsReport'], followReport);
    followStatus();
}
