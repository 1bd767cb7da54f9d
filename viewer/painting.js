// What the painters of rows share.
//
// A piece too narrow to be a box becomes a pale line with a solid bar in it. For cores and tasks
// the bar is the share of the time that was busy. For spans, interrupts and jobs it is the duration
// of the longest, so that a rare long one stands out at any zoom.
import {contextColour, labelColour} from './names.js';
import {
    BEGIN,
    BUSY,
    END,
    FOLDED,
    ID,
    LONGEST,
    STRIDE,
    TALLY,
    Track,
    firstEnding,
    kindOf,
} from './pieces.js';
import {pixel} from './raster.js';
import {watch} from './state.js';
import {DARK_INK} from './theme.js';

export const NARROWEST_BOX = 3;
const NARROWEST_LABEL = 19,
    WIDEST_SOLID_FOLD = 16;

/** Text to draw over the pixels. With no room, it is a tag that ends at `x`.
 * @typedef {{colour: string, text: string, x: number, y: number, room: number}} Label */
/** @typedef {{raster: import('./raster.js').Raster, scale: import('./surface.js').Scale,
 *     labels: Label[]}} Scene */
/** @typedef {(at: number, left: number, right: number) => void} PiecePainter */

/** Pixels by id, since looking a colour up by name for every piece is slow. */
const palettes = {labels: /** @type {number[]} */ ([]), contexts: /** @type {number[]} */ ([])};
watch(['theme', 'layout'], () => Object.assign(palettes, {labels: [], contexts: []}));
export const labelPixel = (/** @type {number} */ id) =>
    (palettes.labels[id] ??= pixel(labelColour(id)));
export const contextPixel = (/** @type {number} */ id) =>
    (palettes.contexts[id] ??= pixel(contextColour(id)));

/** Gathers the narrow pieces of one row by column. */
class Columns {
    amounts = new Float64Array(0);
    longest = new Float64Array(0);
    values = new Int32Array(0);
    isEmpty = true;

    /** @param {number} width */
    reset(width) {
        if (width !== this.values.length) {
            this.amounts = new Float64Array(width);
            this.longest = new Float64Array(width);
            this.values = new Int32Array(width);
        } else if (!this.isEmpty) {
            for (const array of [this.amounts, this.longest, this.values]) array.fill(0);
        }
        this.isEmpty = true;
    }

    /** @param {number} left @param {number} right @param {number} value
     * @param {number} longest @param {number} busy */
    add(left, right, value, longest, busy) {
        const first = Math.floor(left) | 0;
        const limit = Math.max(Math.ceil(right - 0.5) | 0, first + 1);
        const each = busy / (limit - first),
            end = Math.min(limit, this.values.length);
        this.isEmpty = false;
        for (let x = Math.max(first, 0); x < end; x++) {
            // A rough picture has wide folds, which must not pass for one long piece.
            if (limit - first > WIDEST_SOLID_FOLD && x % 3) continue;
            this.amounts[x] += each;
            if (longest < this.longest[x]) continue;
            this.longest[x] = longest;
            this.values[x] = value;
        }
    }

    /** @param {Scene} scene @param {PlacedRow} row */
    paintLoad({raster, scale}, {top, height}) {
        if (!this.isEmpty) raster.bars(this.values, this.amounts, 1 / scale.perNs, top, height);
    }

    /** @param {Scene} scene @param {PlacedRow} row @param {number} least The least full height. */
    paintLongest(scene, row, least = 0) {
        this.#paintToFit(scene, row, this.longest, least);
    }

    /** @param {Scene} scene @param {PlacedRow} row */
    paintAmounts(scene, row) {
        this.#paintToFit(scene, row, this.amounts, 0);
    }

    /** @param {Scene} scene @param {PlacedRow} row @param {Float64Array} sizes
     * @param {number} least */
    #paintToFit({raster}, {top, height}, sizes, least) {
        if (this.isEmpty) return;
        let full = Math.max(least, 1);
        for (let x = 0; x < sizes.length; x++) if (sizes[x] > full) full = sizes[x];
        raster.bars(this.values, sizes, full, top, height);
    }
}

export const columns = new Columns();

/** @param {Scene} scene @param {PlacedRow} row @param {PiecePainter} paint */
export function eachInSight({scale}, {pieces}, paint) {
    for (let at = firstEnding(pieces, scale.from); at < pieces.length; at += STRIDE) {
        const begin = pieces[at + BEGIN];
        if (begin <= scale.to) paint(at, scale.x(begin), scale.x(pieces[at + END]));
    }
}

/** Gathers the pieces that are narrow or folded, and hands on the others with whole coordinates.
 * @param {Scene} scene @param {PlacedRow} row
 * @param {(id: number) => number} pixelOf @param {PiecePainter} box */
export function sortBySize(scene, row, pixelOf, box) {
    const {pieces} = row,
        {scale} = scene,
        {from, to} = scale;
    const isStates = kindOf(row.key) === Track.state;
    let id = NaN,
        value = 0;
    columns.reset(scale.width);
    // The hottest loop of a frame, so it makes no call that it can avoid.
    for (let at = firstEnding(pieces, from); at < pieces.length; at += STRIDE) {
        if (pieces[at + BEGIN] > to) continue;
        const left = scale.x(pieces[at + BEGIN]),
            right = scale.x(pieces[at + END]);
        if (right - left >= NARROWEST_BOX && pieces[at + TALLY] < FOLDED) {
            box(at, Math.round(left), Math.round(right));
        } else if (pieces[at + BUSY] || !isStates) {
            if (id !== pieces[at + ID]) value = pixelOf((id = pieces[at + ID]));
            columns.add(left, right, value, pieces[at + LONGEST], pieces[at + BUSY]);
        }
    }
}

/** @param {Scene} scene @param {PlacedRow} row @param {number} left @param {number} right
 * @param {() => string} text */
export function addLabel({labels, scale}, {top, height}, left, right, text, colour = DARK_INK) {
    const x = Math.max(left, 0) + 4,
        room = Math.min(right, scale.width) - x - 3;
    if (room >= NARROWEST_LABEL && height >= 12)
        labels.push({colour, text: text(), x, y: top + height / 2 + 0.5, room});
}
