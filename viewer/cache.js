// The pieces of the tracks in sight. It asks for what the view needs first, and then for what lies
// on either side, so that panning seldom waits.
import {lengthOf} from './navigate.js';
import {KEY_LIMIT, NO_PIECES, shiftFor} from './pieces.js';
import {source} from './source.js';
import {state} from './state.js';

const PIXELS_PER_STEP = 1.6,
    SPARE_TRACKS = 200,
    LEAD = 0.8,
    REST_MS = 120;

/** @typedef {Interval & {
 *     shift: number, isRough: boolean, status: Status, pieces: Float64Array}} Entry */

let openQuestions = 0;
/** Whether any view is waiting for what it must draw. */
export const isAwaitingPieces = () => openQuestions > 0;

export class PieceCache {
    /** @type {Map<number, Entry>} */
    #entries = new Map();
    #wanted = {keys: /** @type {number[]} */ ([]), view: {from: 0, to: 1}, shift: 0};
    /** -1 or 1 if the view last moved left or right, and 0 if it zoomed. */
    #heading = 0;
    #isAsking = false;
    /** For the slower question about the sides, while it is open. @type {AbortController | null} */
    #patient = null;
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

    /** Whether a finer picture of the view is yet to come. */
    get isRough() {
        return this.#lacking(this.#wanted.view, true).length > 0;
    }

    /** Returns whether it has all of that already.
     * @param {number[]} keys @param {Interval} view @param {number} width */
    want(keys, view, width) {
        const shift = shiftFor(view, width / PIXELS_PER_STEP);
        const isNewZoom = shift !== this.#wanted.shift;
        this.#heading = isNewZoom
            ? 0
            : Math.sign(view.from - this.#wanted.view.from) || this.#heading;
        this.#wanted = {keys, view, shift};
        if (isNewZoom) this.#rest();
        this.#askNext();
        return !this.#lacking(view).length;
    }

    /** While the zoom changes, work on the sides would be wasted. */
    #rest() {
        this.#patient?.abort();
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
        /** So many screens on either side, most of them moved ahead of a view that pans. */
        const around = (/** @type {number} */ share) => ({
            from: view.from - lengthOf(view) * share * (1 - LEAD * this.#heading),
            to: view.to + lengthOf(view) * share * (1 + LEAD * this.#heading),
        });
        // A rough picture keeps ahead of the edge while a sharp one is on its way.
        const missing = this.#lacking(around(this.#restTimer ? 0 : 0.1));
        if (missing.length) {
            this.#askQuickly(missing, around(this.#restTimer ? 0 : 0.25));
        } else if (!this.#restTimer && !this.#patient && state.status.indexed) {
            const short = this.#lacking(around(this.#heading ? 0.5 : 0.4), true);
            const isRough = short.some(key => this.#entries.get(key)?.isRough);
            if (short.length)
                this.#askPatiently(short, around(isRough && !this.#heading ? 0.45 : 1));
        }
    }

    /** @param {number[]} keys @param {Interval} range */
    async #askQuickly(keys, range) {
        this.#isAsking = true;
        openQuestions++;
        await this.#fetch(keys, range).finally(() => {
            this.#isAsking = false;
            openQuestions--;
        });
        this.#askNext();
    }

    /** @param {number[]} keys @param {Interval} range */
    async #askPatiently(keys, range) {
        const {signal} = (this.#patient = new AbortController());
        await this.#fetch(keys, range, signal).catch(error => {
            if (!signal.aborted) throw error;
        });
        this.#patient = null;
        this.#askNext();
    }

    /** @param {number[]} lacking @param {Interval} range @param {AbortSignal} [patience] */
    async #fetch(lacking, range, patience) {
        const keys = lacking.slice(0, KEY_LIMIT),
            {shift} = this.#wanted,
            {status} = state;
        const picture = await source.picture(keys, range, shift, patience);
        if (this.#entries.size > this.#wanted.keys.length + SPARE_TRACKS) {
            const kept = new Set(this.#wanted.keys);
            this.#entries = new Map([...this.#entries].filter(([key]) => kept.has(key)));
        }
        const isRough = !patience && picture.shift > shift;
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
    }
}
