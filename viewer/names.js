// The names and colours of what a trace holds. A recording may use an id before its name arrives.
import {formatBytes, formatReal, formatSeconds, formatShare} from './format.js';
import {STAND_IN, Track, kindOf, ownerOf} from './pieces.js';
import {state, watch} from './state.js';
import {colours, nameColour, paletteColour} from './theme.js';

/** @param {'labels' | 'contexts' | 'lanes' | 'objects' | 'jobs'} list @param {number} id */
export const nameIn = (list, id) => state.layout[list][id]?.name ?? '';

/** @param {number} key */
export function trackName(key) {
    const owner = ownerOf(key);
    switch (kindOf(key)) {
        case Track.load:
            return 'Load';
        case Track.core:
        case Track.gap:
            return nameIn('lanes', owner);
        case Track.counter:
        case Track.async:
            return nameIn('labels', owner);
        case Track.level:
        case Track.heap:
            return nameIn('objects', owner);
        case Track.job:
            return owner < STAND_IN ? nameIn('jobs', owner) : nameIn('contexts', owner - STAND_IN);
        default:
            return owner < STAND_IN ? nameIn('contexts', owner) : nameIn('lanes', owner - STAND_IN);
    }
}

/** @param {number} id */
export function contextColour(id) {
    const kind = state.layout.contexts[id]?.kind;
    return kind === 'isr' ? colours.interrupt : kind === 'idle' ? colours.quiet : paletteColour(id);
}

/** @param {number} id */
export function labelColour(id) {
    const label = state.layout.labels[id];
    return label?.colour
        ? `#${(label.colour & 0xffffff).toString(16).padStart(6, '0')}`
        : nameColour(label?.name ?? '');
}

/** @param {number} key */
export const isFrameTrack = key =>
    kindOf(key) === Track.job && Boolean(state.layout.jobs[ownerOf(key)]?.frame);

/** @param {number} key 0 when it has none. */
export const deadlineOf = key => state.layout.contracts[key]?.deadline ?? 0;

/** @param {number} kind */
export const tracksOfKind = kind => state.layout.tracks.filter(key => kindOf(key) === kind);

let cores = 0;
watch(['layout'], () => {
    cores = state.layout.lanes.filter((lane, id) => id && !lane.context).length;
});
export const coreCount = () => cores;

/** As the command line prints it. @param {number} time */
export const formatMoment = (time, decimals = 9) =>
    formatSeconds(BigInt(state.status.start) + BigInt(Math.round(time)), decimals);

/** @param {number} key @param {number} value */
export function formatValue(key, value) {
    if (kindOf(key) === Track.load)
        return coreCount() ? formatShare(value / coreCount()) : value.toFixed(2);
    return kindOf(key) === Track.heap ? formatBytes(value) : formatReal(value);
}
