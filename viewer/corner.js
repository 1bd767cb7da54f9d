// The controls above the names, which choose the lanes to show.
import {byId, fill} from './dom.js';
import {BEGIN, BUSY, END, KEY_LIMIT, STRIDE, Track, hasValues, kindOf, shiftFor} from './pieces.js';
import {source} from './source.js';
import {state, update, watch} from './state.js';

/** A task that only waits has nothing to show, and nor has a value that stays the same.
 * @param {number} key @param {Float64Array} pieces @param {Interval} range */
function isBusy(key, pieces, {from, to}) {
    for (let at = 0; at < pieces.length; at += STRIDE) {
        if (pieces[at + END] < from || pieces[at + BEGIN] > to) continue;
        if (
            hasValues(key)
                ? pieces[at + BEGIN] >= from
                : kindOf(key) !== Track.state || pieces[at + BUSY]
        )
            return true;
    }
    return false;
}

export async function toggleEmptyLanes() {
    if (state.busyTracks) {
        update({busyTracks: null});
        return;
    }
    const {view, layout} = state,
        busyTracks = new Set();
    for (let first = 0; first < layout.tracks.length; first += KEY_LIMIT) {
        const keys = layout.tracks.slice(first, first + KEY_LIMIT);
        const {tracks} = await source.picture(keys, view, shiftFor(view, 16));
        keys.forEach((key, index) => isBusy(key, tracks[index], view) && busyTracks.add(key));
    }
    update({busyTracks});
}

export function startCorner() {
    const filter = /** @type {HTMLInputElement} */ (byId('lane-filter'));
    filter.oninput = () => update({filter: filter.value});
    byId('show-hidden').onclick = () => update({hidden: []});
    byId('empty-lanes').onclick = toggleEmptyLanes;
    watch(['filter', 'hidden', 'busyTracks'], () => {
        filter.value = state.filter;
        fill(byId('show-hidden'), `Show ${state.hidden.length}`).hidden = !state.hidden.length;
        fill(byId('empty-lanes'), state.busyTracks ? 'Show empty' : 'Hide empty');
    });
}
