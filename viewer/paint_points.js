// Rows of marks, and graphs of values.
import {coreCount, formatValue, nameIn} from './names.js';
import {addLabel, columns, eachInSight, labelPixel} from './painting.js';
import {
    BEGIN,
    END,
    FOLDED,
    HIGH,
    ID,
    LAST,
    LOW,
    STRIDE,
    STYLE,
    Style,
    TALLY,
    Track,
    kindOf,
} from './pieces.js';
import {blend, pale, pixel} from './raster.js';
import {colours} from './theme.js';

/** @typedef {import('./painting.js').Scene} Scene */

const MARK_ROOM = 7;

/** @param {Scene} scene @param {PlacedRow} row @param {number} x @param {number} style
 * @param {number} value */
function paintSymbol({raster}, {top}, x, style, value) {
    if (style === Style.log) {
        raster.fill(value, x - 2, x + 3, top + 4, top + 9);
        return;
    }
    for (let y = 0; y < 8; y++) {
        const half = style > Style.log ? (y + 1) >> 1 : Math.min(y, 6 - y);
        raster.fill(value, x - half, x + half + 1, top + 3 + y, top + 4 + y);
    }
}

/** A crowd becomes bars of how many there are. Warnings and errors are always drawn, and on top.
 * @param {Scene} scene @param {PlacedRow} row */
export function paintMarks(scene, row) {
    const {pieces} = row,
        {scale} = scene;
    const values = [0, ...[colours.accent, colours.faint, colours.ready, colours.bad].map(pixel)];
    /** @type {{x: number, style: number, value: number}[]} */
    const symbols = [];
    let previous = -Infinity;
    columns.reset(scale.width);
    eachInSight(scene, row, (at, left, right) => {
        const style = pieces[at + TALLY] & STYLE,
            id = pieces[at + ID],
            x = Math.round(left);
        const value = values[style] || labelPixel(id);
        const next = at + STRIDE < pieces.length ? scale.x(pieces[at + STRIDE + BEGIN]) : Infinity;
        const isCrowded =
            Math.min(x - previous, next - right) < MARK_ROOM || right - left > MARK_ROOM;
        previous = right;
        if (isCrowded) columns.add(left, right + 1, value, 0, Math.floor(pieces[at + TALLY] / 256));
        if (!isCrowded || style > Style.log) symbols.push({x, style, value});
        if (next - x > 60 && x >= 0 && style !== Style.flow && pieces[at + TALLY] < FOLDED)
            addLabel(
                scene,
                row,
                x + 3,
                Math.min(next - 4, x + 240),
                () => nameIn('labels', id),
                colours.faint,
            );
    });
    columns.paintAmounts(scene, row);
    for (const {x, style, value} of symbols.sort((a, b) => a.style - b.style))
        paintSymbol(scene, row, x, style, value);
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintValues(scene, row) {
    const {pieces, top, height, key} = row,
        {raster} = scene,
        bottom = top + height;
    const isAmount = kindOf(key) !== Track.counter;
    let low = isAmount ? 0 : Infinity,
        high = -Infinity;
    eachInSight(scene, row, at => {
        low = Math.min(low, pieces[at + LOW]);
        high = Math.max(high, pieces[at + HIGH]);
    });
    if (high < low) return;
    if (kindOf(key) === Track.load) high = coreCount() || Math.max(high, 1);
    const level = (/** @type {number} */ value) =>
        bottom - 1 - (high > low ? Math.round(((value - low) / (high - low)) * (height - 2)) : 0);
    const line = pixel(colours.graph),
        area = pale(line),
        band = blend(line, area);
    let before = NaN,
        reached = NaN;
    eachInSight(scene, row, (at, left, right) => {
        const x = Math.round(left),
            end = Math.max(Math.round(right), x + 1);
        const roof = level(pieces[at + HIGH]),
            floor = level(pieces[at + LOW]);
        raster.fill(area, x, end, floor, bottom);
        raster.fill(band, x, end, roof, floor + 1);
        raster.fill(line, x, end, roof, roof + 1);
        if (pieces[at + BEGIN] > reached) before = NaN;
        reached = pieces[at + END];
        if (before < roof) raster.fill(line, x, x + 1, before, roof);
        if (before > floor) raster.fill(line, x, x + 1, floor, before + 1);
        before = level(Math.fround(pieces[at + LAST]));
        if (end - x > 70 && roof === floor) {
            const y = roof - top > 14 ? roof - 14 : roof + 1;
            addLabel(
                scene,
                {...row, top: y, height: 14},
                x,
                end,
                () => formatValue(key, pieces[at + LAST]),
                colours.ink,
            );
        }
    });
    const extent =
        high > low ? `${low ? formatValue(key, low) : 0} to ${formatValue(key, high)}` : '';
    scene.labels.push({
        colour: colours.faint,
        text: extent,
        x: scene.scale.width,
        y: top + 6,
        room: 0,
    });
}
