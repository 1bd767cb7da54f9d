// Tracks and their pieces, numbered as in host/serve/piece.h.

export const Track = Object.freeze({
    load: 0,
    misses: 1,
    core: 2,
    gap: 3,
    state: 4,
    interrupt: 5,
    span: 6,
    mark: 7,
    counter: 8,
    level: 9,
    heap: 10,
    async: 11,
    job: 12,
});
export const Style = Object.freeze({
    running: 0,
    interrupted: 1,
    spinning: 2,
    preempted: 3,
    woken: 4,
    blocked: 5,
    instant: 0,
    flow: 1,
    log: 2,
});
export const STYLE = 15,
    IS_CUT = 16,
    HAS_MISS = 32,
    IS_SEQUEL = 64;
/** Added to the owner of a track of spans or marks that is a lane, or of jobs that is a task. */
export const STAND_IN = 2 ** 23;

/** A piece is STRIDE numbers of a Float64Array. */
export const BEGIN = 0,
    END = 1,
    ID = 2,
    LONGEST = 3,
    BUSY = 4,
    TALLY = 5,
    STRIDE = 6;
/** The least tally of a piece with several members. */
export const FOLDED = 2 * 256;
export const LOW = ID,
    HIGH = LONGEST,
    LAST = BUSY;
/** The most tracks in one picture. */
export const KEY_LIMIT = 4096;
export const NO_PIECES = new Float64Array(0);

/** @param {number} kind @param {number} owner */
export const trackKey = (kind, owner, row = 0) => kind * 2 ** 40 + owner * 2 ** 16 + row;
/** @param {number} key */
export const kindOf = key => Math.floor(key / 2 ** 40);
/** @param {number} key */
export const ownerOf = key => Math.floor(key / 2 ** 16) % 2 ** 24;
/** @param {number} key */
export const rowOf = key => key % 2 ** 16;
/** @param {number} key */
export const hasValues = key =>
    kindOf(key) === Track.load || (kindOf(key) >= Track.counter && kindOf(key) <= Track.heap);

/** @param {number} key @param {ArrayLike<number>} pieces @param {number} at @returns {Item} */
export function itemAt(key, pieces, at) {
    return {
        key,
        begin: pieces[at + BEGIN],
        end: pieces[at + END],
        id: pieces[at + ID],
        longest: pieces[at + LONGEST],
        busy: pieces[at + BUSY],
        count: Math.floor(pieces[at + TALLY] / 256),
        flags: pieces[at + TALLY] % 256,
    };
}

/** From a key followed by a piece, as the server and the address give one.
 * @param {number[]} numbers */
export const itemFrom = numbers => itemAt(numbers[0], numbers, 1);
/** @param {Item} item */
export const itemNumbers = ({key, begin, end, id, longest, busy, count, flags}) => [
    key,
    begin,
    end,
    id,
    longest,
    busy,
    count * 256 + flags,
];

/** The place of the first piece that ends at or after the time.
 * @param {Float64Array} pieces @param {number} time */
export function firstEnding(pieces, time) {
    let low = 0,
        high = pieces.length / STRIDE;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (pieces[middle * STRIDE + END] < time) low = middle + 1;
        else high = middle;
    }
    return low * STRIDE;
}

/** The piece in a range that most deserves a look: a miss, or else the longest.
 * @param {number} key @param {Float64Array} pieces @param {Interval} range
 * @param {boolean} isWithin Whether it must lie wholly inside. */
export function mostNotable(key, pieces, {from, to}, isWithin = false) {
    /** @type {Item | null} */
    let best = null;
    for (let at = firstEnding(pieces, from); at < pieces.length; at += STRIDE) {
        const begin = pieces[at + BEGIN];
        if (isWithin ? begin < from || pieces[at + END] > to : begin > to) continue;
        const item = itemAt(key, pieces, at);
        const byMiss = best ? (item.flags & HAS_MISS) - (best.flags & HAS_MISS) : 1;
        if (!best || (byMiss || item.longest - best.longest) > 0) best = item;
    }
    return best;
}

/** The resolution at which a range has at least that many steps, and fewer than twice as many.
 * @param {Interval} range @param {number} steps */
export const shiftFor = ({from, to}, steps) =>
    Math.max(Math.floor(Math.log2((to - from) / Math.max(steps, 1))), -1);

/** @param {Float64Array} numbers @param {number} trackCount @returns {Picture} */
export function decodePicture(numbers, trackCount) {
    let at = 1 + trackCount;
    const tracks = Array.from(numbers.subarray(1, at), count =>
        numbers.subarray(at, (at += count * STRIDE)),
    );
    return {shift: numbers[0], tracks};
}
