// Rows of jobs and frames.
import {formatTime} from './format.js';
import {deadlineOf} from './names.js';
import {NARROWEST_BOX, addLabel, columns, eachInSight, sortBySize} from './painting.js';
import {BEGIN, END, FOLDED, HAS_MISS, LONGEST, TALLY} from './pieces.js';
import {pale, pixel} from './raster.js';
import {colours} from './theme.js';

/** @typedef {import('./painting.js').Scene} Scene */

/** A line with an arrowhead at its top or bottom. @param {Scene} scene @param {PlacedRow} row
 * @param {number} x @param {number} value @param {boolean} isUp */
function paintArrow({raster}, {top, height}, x, value, isUp) {
    raster.fill(value, x, x + 1, top, top + height);
    for (let step = 1; step < 4; step++) {
        const y = isUp ? top + step : top + height - 1 - step;
        raster.fill(value, x - step, x + step + 1, y, y + 1);
    }
}

/** Last, so that no other instance covers them. @param {Scene} scene @param {PlacedRow} row
 * @param {number} deadline 0 marks only the misses that are too narrow for a box. */
function paintMisses(scene, row, deadline) {
    const {pieces, top, height} = row,
        {raster, scale} = scene,
        bad = pixel(colours.bad);
    eachInSight(scene, row, (at, left, right) => {
        if (!(pieces[at + TALLY] & HAS_MISS)) return;
        const due = Math.min(scale.x(pieces[at + BEGIN] + deadline), right - 2);
        if (right - left < NARROWEST_BOX || pieces[at + TALLY] >= FOLDED)
            raster.fill(bad, Math.round(left), Math.round(left) + 2, top, top + height);
        else if (deadline)
            raster.fill(bad, Math.round(due), Math.round(right), top + 2, top + height);
    });
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintJobs(scene, row) {
    const {pieces, top, height, key} = row,
        {raster, scale} = scene;
    const deadline = deadlineOf(key),
        plain = pixel(colours.job);
    /** @type {{at: number, left: number, right: number}[]} */
    const boxes = [];
    sortBySize(
        scene,
        row,
        () => plain,
        (at, left, right) => {
            const value = pieces[at + TALLY] & HAS_MISS ? pixel(colours.bad) : plain;
            const free = boxes.at(-1)?.right ?? -Infinity;
            raster.fill(pale(value), Math.max(left, free), right - 1, top + 2, top + height);
            // One that was released while another was under way has no room for more.
            if (left >= free) boxes.push({at, left, right});
        },
    );
    columns.paintLongest(scene, row, deadline);
    paintMisses(scene, row, deadline);
    for (const {at, left, right} of boxes) {
        const isMiss = pieces[at + TALLY] & HAS_MISS,
            ns = pieces[at + END] - pieces[at + BEGIN];
        const due = Math.round(scale.x(pieces[at + BEGIN] + deadline));
        if (Math.max(right, due) - left < 24) continue;
        paintArrow(scene, row, left, pixel(colours.ink), true);
        if (deadline)
            paintArrow(scene, row, due, pixel(isMiss ? colours.ink : colours.faint), false);
        const line = {...row, top: top + 2, height: height - 2},
            end = isMiss ? due : right;
        if (end - left > 56)
            addLabel(scene, line, left + 3, end, () => formatTime(ns), colours.ink);
        if (isMiss && right - due > 70)
            addLabel(
                scene,
                line,
                due + 3,
                right,
                () => `${formatTime(ns - deadline)} late`,
                colours.surface,
            );
    }
}

/** A frame is as tall as it is long. @param {Scene} scene @param {PlacedRow} row */
export function paintFrames(scene, row) {
    const {pieces, top, height, key} = row,
        {raster, scale} = scene,
        bottom = top + height;
    const deadline = deadlineOf(key),
        plain = pixel(colours.graph);
    let tallest = Math.max(deadline * 1.5, 1);
    eachInSight(scene, row, at => {
        tallest = Math.max(tallest, pieces[at + LONGEST]);
    });
    const level = (/** @type {number} */ ns) =>
        bottom - Math.max(Math.ceil((ns / tallest) * height), 2);
    sortBySize(
        scene,
        row,
        () => plain,
        (at, left, right) => {
            const ns = pieces[at + END] - pieces[at + BEGIN];
            const value = pieces[at + TALLY] & HAS_MISS ? pixel(colours.bad) : plain;
            raster.fill(pixel(colours.band), left, right - 1, top, bottom);
            raster.fill(pale(value), left, right - 1, level(ns), bottom);
            raster.fill(value, left, right - 1, level(ns), level(ns) + 2);
            if (right - left > 50) {
                const y = bottom - level(ns) > 22 ? level(ns) + 1 : level(ns) - 16;
                addLabel(
                    scene,
                    {...row, top: y, height: 16},
                    left,
                    right,
                    () => formatTime(ns),
                    colours.ink,
                );
            }
        },
    );
    columns.paintLongest(scene, row, tallest);
    paintMisses(scene, row, 0);
    for (let x = 0; deadline && x < scale.width; x += 6)
        raster.fill(pixel(colours.faint), x, x + 3, level(deadline), level(deadline) + 1);
}
