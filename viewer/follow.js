// Keeps up with a trace that is still being read or recorded.
import {lengthOf, widestView} from './navigate.js';
import {source} from './source.js';
import {state, update} from './state.js';

const POLL_MS = 150;
const LIVE_WINDOW_NS = 2e9;

/** @returns {Interval} */
function followedView() {
    if (!state.status.live) return widestView();
    const to = Math.max(state.status.duration, lengthOf(state.view));
    return {from: to - lengthOf(state.view), to};
}

export function toggleFollowing() {
    if (!state.status.live) return;
    update(state.follows ? {follows: false} : {follows: true, view: followedView()});
}

async function poll(isFirst = false) {
    const before = state.status;
    const status = isFirst ? before : ((await source.ask('status')) ?? before);
    const isPaused = status.live && !state.follows;
    const [layout, report] = await Promise.all([
        status.entries !== before.entries || status.done !== before.done
            ? source.ask('layout')
            : null,
        isFirst || (status.report !== before.report && !isPaused) || status.done
            ? source.ask('report')
            : null,
    ]);
    update({
        status,
        isDone: status.done,
        layout: layout ?? state.layout,
        report: report ?? state.report,
    });
    if (state.follows) update({view: followedView()});
    if (!status.done) setTimeout(poll, POLL_MS);
}

export function startFollowing() {
    update({view: state.status.live ? {from: 0, to: LIVE_WINDOW_NS} : widestView()});
    return poll(true);
}
