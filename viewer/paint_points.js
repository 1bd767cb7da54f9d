// Rows of marks, and graphs of values.
import {coreCount, formatValue} from './names.js';
import {addLabel, eachInSight, labelPixel} from './painting.js';
import {BEGIN, HIGH, ID, LAST, LOW, STRIDE, STYLE, Style, TALLY, Track, kindOf} from './pieces.js';
import {blend, pale, pixel} from './raster.js';
import {colours} from './theme.js';

/** @typedef {import('./painting.js').Scene} Scene */

/** @param {Scene} scene @param {PlacedRow} row */
export function paintMarks(scene, row) {
    const {pieces, top} = row,
        {raster} = scene;
    const values = [0, colours.accent, colours.faint, colours.ready, colours.bad].map(colour =>
        typeof colour === 'string' ? pixel(colour) : 0,
    );
    for (const isUrgent of [false, true]) {
        let previous = -Infinity;
        eachInSight(scene, row, (at, left) => {
            const style = pieces[at + TALLY] & STYLE,
                x = Math.round(left);
            if (style > Style.log !== isUrgent) return;
            const value = values[style] || labelPixel(pieces[at + ID]);
            const next = at + STRIDE < pieces.length ? pieces[at + STRIDE + BEGIN] : Infinity;
            const isCrowded = x - previous < 7 || scene.scale.x(next) - x < 7;
            previous = x;
            if (isCrowded && !isUrgent) raster.fill(pale(value), x, x + 2, top + 2, top + 8);
            else if (style >= Style.log && !isUrgent)
                raster.fill(value, x - 2, x + 3, top + 2, top + 7);
            else
                for (let y = 0; y < 8; y++) {
                    const half = isUrgent ? (y + 1) >> 1 : Math.min(y, 6 - y);
                    raster.fill(value, x - half, x + half + 1, top + 1 + y, top + 2 + y);
                }
        });
    }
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
    let before = NaN;
    eachInSight(scene, row, (at, left, right) => {
        const x = Math.round(left),
            end = Math.max(Math.round(right), x + 1);
        const roof = level(pieces[at + HIGH]),
            floor = level(pieces[at + LOW]);
        raster.fill(area, x, end, floor, bottom);
        raster.fill(band, x, end, roof, floor + 1);
        raster.fill(line, x, end, roof, roof + 1);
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
    const least = low && high > low ? `${formatValue(key, low)} – ` : '';
    const extent = high > low ? `${least}${formatValue(key, high)}` : '';
    scene.labels.push({
        colour: colours.faint,
        text: extent,
        x: scene.scale.width,
        y: top + 6,
        room: 0,
    });
}
