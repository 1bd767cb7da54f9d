// Arranges the tracks of a trace as lanes, and the lanes as sections.
import {contextColour, coreCount, isFrameTrack, nameIn, trackName, tracksOfKind} from './names.js';
import {STAND_IN, Track, kindOf, ownerOf, rowOf, trackKey} from './pieces.js';
import {state, watch} from './state.js';

const SECTIONS = [
    'Frames',
    'Cores',
    'Load',
    'Jobs',
    'Interrupts',
    'Tasks',
    'GPU queues',
    'Threads',
    'Idle',
    'No known context',
    'Asynchronous spans',
    'Counters',
    'Queues and signals',
    'Heaps',
];
const INVOLVED = 'Involved in the selection';
/** @type {Record<string, string>} */
const CONTEXT_SECTIONS = {
    isr: 'Interrupts',
    task: 'Tasks',
    thread: 'Threads',
    gpu: 'GPU queues',
    idle: 'Idle',
};
/** @type {Record<number, string>} */
const TRACK_SECTIONS = {
    [Track.core]: 'Cores',
    [Track.async]: 'Asynchronous spans',
    [Track.counter]: 'Counters',
    [Track.level]: 'Queues and signals',
    [Track.heap]: 'Heaps',
    [Track.job]: 'Jobs',
};
/** @type {number[]} */
const ROW_ORDER = [Track.state, Track.interrupt, Track.job, Track.span, Track.mark];
const HEADING_HEIGHT = 20,
    PADDING = 3,
    SHALLOW_ROWS = 12,
    MANY_CORES = 16;

let hasProcesses = false;
watch(['layout'], () => {
    hasProcesses = new Set(state.layout.contexts.flatMap(({process}) => process ?? [])).size > 1;
});

/** @param {number} key */
function rowHeight(key) {
    switch (kindOf(key)) {
        case Track.core:
            return coreCount() > MANY_CORES ? 12 : 20;
        case Track.job:
            return isFrameTrack(key) ? 40 : 18;
        case Track.mark:
            return 13;
        case Track.load:
        case Track.counter:
        case Track.level:
        case Track.heap:
            return 36;
        default:
            return 16;
    }
}

/** The context whose lane the track lies in; 0 if it has a lane of another kind.
 * @param {number} key */
function contextOf(key) {
    const kind = kindOf(key),
        owner = ownerOf(key);
    if (kind === Track.job) return isFrameTrack(key) ? 0 : state.layout.contracts[key].context;
    return ROW_ORDER.includes(kind) && owner < STAND_IN ? owner : 0;
}

/** @param {number} id */
function contextNote(id) {
    const {kind, priority, process, lane = 0} = state.layout.contexts[id];
    if (kind === 'isr' || kind === 'idle') return coreCount() > 1 ? nameIn('lanes', lane) : '';
    if (priority !== undefined) return `priority ${priority}`;
    return hasProcesses ? (process ?? '') : '';
}

/** @param {number} key @returns {Pick<Lane, 'id' | 'section' | 'title' | 'note' | 'context'>} */
function homeOf(key) {
    const kind = kindOf(key),
        owner = ownerOf(key),
        context = contextOf(key);
    if (context) {
        const {name, kind: contextKind = 'task'} = state.layout.contexts[context];
        return {
            id: `c${context}`,
            section: CONTEXT_SECTIONS[contextKind],
            title: name,
            note: contextNote(context),
            context,
        };
    }
    const home = {id: `${kind}.${owner}`, title: trackName(key), note: '', context};
    if (kind === Track.load) {
        return coreCount()
            ? {...home, section: 'Cores', title: 'Load'}
            : {...home, section: 'Load', title: 'Busy threads'};
    }
    if (kind === Track.span || kind === Track.mark)
        return {...home, id: `l${owner - STAND_IN}`, section: 'No known context'};
    return {...home, section: isFrameTrack(key) ? 'Frames' : TRACK_SECTIONS[kind]};
}

/** The tracks of the gaps that may hide something of the lane. Lanes share the long lists.
 * @param {number} key @param {number} context
 * @param {{all: number[], ofCores: number[], known: Set<number>}} gaps */
function gapKeysOf(key, context, gaps) {
    const {lane = 0, kind = ''} = state.layout.contexts[context] ?? {};
    const own = kindOf(key) === Track.core ? ownerOf(key) : kind === 'task' ? 0 : lane;
    if (own) return [trackKey(Track.gap, own)].filter(gap => gaps.known.has(gap));
    return context ? gaps.ofCores : gaps.all;
}

/** @param {Lane} lane @param {number[]} keys */
function addRows(lane, keys) {
    keys.sort((a, b) => ROW_ORDER.indexOf(kindOf(a)) - ROW_ORDER.indexOf(kindOf(b)) || a - b);
    lane.deeperKeys = keys.filter(key => rowOf(key) >= SHALLOW_ROWS);
    const isTight = lane.section === 'Cores' && coreCount() > MANY_CORES;
    let top = isTight ? 1 : PADDING;
    for (const key of keys) {
        if (rowOf(key) >= SHALLOW_ROWS && !state.deepened.includes(lane.id)) continue;
        const isCaptioned = lane.context && lane.rows.length && kindOf(key) === Track.job;
        const caption = ownerOf(key) < STAND_IN ? `job ${trackName(key)}` : 'activations';
        lane.rows.push({key, top, height: rowHeight(key), caption: isCaptioned ? caption : ''});
        top += rowHeight(key) + 1;
    }
    lane.height = isTight ? top + 1 : Math.max(top + PADDING, 22);
}

/** The more urgent tasks first, and threads that recorded nothing themselves last.
 * @param {Lane} lane */
function rank(lane) {
    const priority = state.layout.contexts[lane.context].priority;
    if (lane.section === 'Threads')
        return Number(kindOf(lane.rows.at(-1)?.key ?? 0) === Track.state);
    if (!lane.context || priority === undefined || lane.section !== 'Tasks') return 2 ** 32;
    return state.layout.lowPriorityFirst ? priority : -priority;
}

/** @param {Lane} lane */
const processOf = lane => state.layout.contexts[lane.context].process ?? '';

/** @returns {Lane[]} */
export function buildLanes() {
    const {tracks, lanes: places} = state.layout;
    const all = tracksOfKind(Track.gap);
    const gaps = {
        all,
        ofCores: all.filter(key => !places[ownerOf(key)].context),
        known: new Set(all),
    };
    const cores = places.flatMap((lane, id) =>
        id && !lane.context ? trackKey(Track.core, id) : [],
    );
    const hasLoad = cores.length || tracksOfKind(Track.span).length;
    /** @type {Map<string, {lane: Lane, keys: number[]}>} */
    const homes = new Map();
    const shown = new Set([...(hasLoad ? [trackKey(Track.load, 0)] : []), ...cores, ...tracks]);
    for (const key of [...shown].filter(one => kindOf(one) !== Track.gap).sort((a, b) => a - b)) {
        const home = homeOf(key);
        const entry = homes.get(home.id) ?? {
            keys: [],
            lane: {
                ...home,
                colour: home.context ? contextColour(home.context) : '',
                rows: [],
                height: 0,
                deeperKeys: [],
                gapKeys: gapKeysOf(key, home.context, gaps),
            },
        };
        homes.set(home.id, entry);
        entry.keys.push(key);
    }
    for (const {lane, keys} of homes.values()) addRows(lane, keys);
    // The cores already show when nothing ran.
    const hasNews = (/** @type {Lane} */ lane) => lane.section !== 'Idle' || lane.rows.length > 1;
    return [...homes.values()]
        .map(({lane}) => lane)
        .filter(hasNews)
        .sort(
            (a, b) =>
                SECTIONS.indexOf(a.section) - SECTIONS.indexOf(b.section) ||
                rank(a) - rank(b) ||
                (a.section === 'Threads' ? processOf(a).localeCompare(processOf(b)) : 0) ||
                a.context - b.context,
        );
}

/** @param {Omit<Band, 'top'>[]} bands @returns {Band[]} */
function stacked(bands) {
    let top = 0;
    return bands.map(band => ({...band, top: (top += band.height) - band.height}));
}

/** What is shown, given what the user has pinned, hidden, collapsed and typed.
 * @param {Lane[]} lanes */
export function arrange(lanes) {
    const words = state.filter
        .toLowerCase()
        .split(/\s*,\s*/)
        .filter(word => word.trim());
    const busy = state.busyTracks;
    const bandOf = (/** @type {Lane} */ lane) => ({
        lane,
        section: lane.section,
        count: 1,
        height: lane.height,
    });
    const isWanted = (/** @type {Lane} */ {id, title, note, rows, deeperKeys}) =>
        (!busy || rows.some(({key}) => busy.has(key)) || deeperKeys.some(key => busy.has(key))) &&
        !state.pinned.includes(id) &&
        !state.hidden.includes(id) &&
        (!words.length || words.some(word => `${title} ${note}`.toLowerCase().includes(word)));
    const wanted = lanes.filter(isWanted);
    const byId = new Map(wanted.map(lane => [lane.id, lane]));
    const involved = new Set(state.involved.flatMap(id => byId.get(id) ?? []));
    const scrolling = [INVOLVED, ...SECTIONS].flatMap(section => {
        const members =
            section === INVOLVED
                ? [...involved]
                : wanted.filter(lane => lane.section === section && !involved.has(lane));
        const count = members.filter(({rows}) => kindOf(rows[0].key) !== Track.load).length;
        const heading = {lane: null, section, count, height: HEADING_HEIGHT};
        if (!members.length) return [];
        return [heading, ...(state.collapsed.includes(section) ? [] : members.map(bandOf))];
    });
    const pinned = state.pinned.flatMap(id => lanes.filter(lane => lane.id === id)).map(bandOf);
    return {pinned: stacked(pinned), scrolling: stacked(scrolling)};
}

/** Those of some stacked bands or rows that reach between two heights.
 * @template {{top: number, height: number}} T
 * @param {T[]} stack @param {number} ceiling @param {number} floor */
export function within(stack, ceiling, floor) {
    const placeOf = (/** @type {(one: T) => boolean} */ isAbove) => {
        let low = 0;
        for (let high = stack.length; low < high;) {
            const middle = (low + high) >> 1;
            if (isAbove(stack[middle])) low = middle + 1;
            else high = middle;
        }
        return low;
    };
    return stack.slice(
        placeOf(({top, height}) => top + height <= ceiling),
        placeOf(({top}) => top < floor),
    );
}
