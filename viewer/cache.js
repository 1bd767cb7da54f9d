// The pieces of the tracks in sight. It asks for what the view needs first, and then for what lies
// on either side, so that panning seldom waits.
import {lengthOf} from './navigate.js';
import {NO_PIECES, shiftFor} from './pieces.js';
import {source} from './source.js';
import {state} from './state.js';

const PIXELS_PER_STEP = 1.6,
    KEY_LIMIT = 4096,
    SPARE_TRACKS = 200,
    REST_MS = 120;

/** @typedef {Interval & {
 *     shift: number, isRough: boolean, status: Status, pieces: Float64Array}} Entry */

export class PieceCache {
    /** @type {Map<number, Entry>} */
    #entries = new Map();
    #wanted = {keys: /** @type {number[]} */ ([]), view: {from: 0, to: 1}, shift: 0};
    #isAsking = false;
    #restTimer = 0;
    #onArrival;

    /** @param {() => void} onArrival */
    constructor(onArrival) {
        this.#onArrival = onArrival;
    }

    /** @param {number} key */
    pieces(key) {
        return this.#entries.get(key)?.pieces ?? NO_PIECES;
    }

    /** Returns whether it has all of that already.
     * @param {number[]} keys @param {Interval} view @param {number} width */
    want(keys, view, width) {
        const shift = shiftFor(view, width / PIXELS_PER_STEP);
        const isNewZoom = shift !== this.#wanted.shift;
        this.#wanted = {keys: keys.slice(0, KEY_LIMIT), view, shift};
        if (isNewZoom) this.#rest();
        this.#askNext();
        return !this.#lacking(view).length;
    }

    /** While the zoom changes, work on the sides would be wasted. */
    #rest() {
        clearTimeout(this.#restTimer);
        this.#restTimer = setTimeout(() => {
            this.#restTimer = 0;
            this.#askNext();
        }, REST_MS);
    }

    /** @param {Interval} range */
    #lacking({from, to}, mustBeFine = false) {
        const {duration, events, indexed} = state.status;
        return this.#wanted.keys.filter(key => {
            const entry = this.#entries.get(key);
            return (
                !entry ||
                entry.shift !== this.#wanted.shift ||
                (mustBeFine && entry.isRough) ||
                entry.from > Math.max(from, 0) ||
                entry.to < Math.min(to, duration) ||
                entry.status.events !== events ||
                entry.status.indexed !== indexed
            );
        });
    }

    #askNext() {
        if (this.#isAsking) return;
        const {view} = this.#wanted;
        const around = (/** @type {number} */ share) => ({
            from: view.from - lengthOf(view) * share,
            to: view.to + lengthOf(view) * share,
        });
        const missing = this.#lacking(view);
        const short =
            this.#restTimer || !state.status.indexed ? [] : this.#lacking(around(0.4), true);
        if (missing.length) this.#ask(missing, around(this.#restTimer ? 0 : 0.2), false);
        else if (short.length) this.#ask(short, around(1), true);
    }

    /** @param {number[]} keys @param {Interval} range @param {boolean} isPatient */
    async #ask(keys, range, isPatient) {
        const {shift} = this.#wanted,
            {status} = state;
        this.#isAsking = true;
        const picture = await source.picture(keys, range, shift, isPatient).finally(() => {
            this.#isAsking = false;
        });
        if (this.#entries.size > this.#wanted.keys.length + SPARE_TRACKS) {
            const kept = new Set(this.#wanted.keys);
            this.#entries = new Map([...this.#entries].filter(([key]) => kept.has(key)));
        }
        const isRough = !isPatient && picture.shift > shift;
        keys.forEach((key, index) =>
            this.#entries.set(key, {
                ...range,
                shift,
                isRough,
                status,
                pieces: picture.tracks[index],
            }),
        );
        this.#onArrival();
        this.#askNext();
    }
}
