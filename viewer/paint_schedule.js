// Rows of cores, task states, interrupts and spans.
import {waitText} from './describe.js';
import {formatTime} from './format.js';
import {coreCount, nameIn, trackName} from './names.js';
import {addLabel, columns, contextPixel, labelPixel, sortBySize} from './painting.js';
import {BEGIN, END, ID, IS_CUT, STRIDE, STYLE, Style, TALLY, ownerOf} from './pieces.js';
import {pale, pixel} from './raster.js';
import {state} from './state.js';
import {colours, inkOn} from './theme.js';

/** @typedef {import('./painting.js').Scene} Scene */

/** @param {Scene} scene @param {PlacedRow} row @param {(id: number) => number} pixelOf
 * @param {(id: number) => string} nameOf */
function paintBoxes(scene, row, pixelOf, nameOf) {
    const {pieces, top, height} = row;
    sortBySize(scene, row, pixelOf, (at, left, right) => {
        const id = pieces[at + ID],
            isCut = pieces[at + TALLY] & IS_CUT;
        const value = pixelOf(id);
        scene.raster.fill(isCut ? pale(value) : value, left, right - 1, top, top + height);
        addLabel(
            scene,
            row,
            left,
            right,
            () =>
                right - left < 170 || isCut
                    ? nameOf(id)
                    : `${nameOf(id)}  ${formatTime(pieces[at + END] - pieces[at + BEGIN])}`,
            isCut ? colours.ink : inkOn(value),
        );
    });
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintCore(scene, row) {
    paintBoxes(scene, row, contextPixel, id => nameIn('contexts', id));
    columns.paintLoad(scene, row);
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintSpans(scene, row) {
    paintBoxes(scene, row, labelPixel, id => nameIn('labels', id));
    columns.paintLongest(scene, row);
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintInterrupts(scene, row) {
    paintBoxes(
        scene,
        row,
        () => pixel(colours.interrupt),
        () => trackName(row.key),
    );
    columns.paintLongest(scene, row);
}

/** @param {Scene} scene @param {PlacedRow} row @param {number} at
 * @param {number} left @param {number} right */
function paintWait(scene, row, at, left, right) {
    const {pieces, top, height} = row,
        bottom = top + height;
    const style = pieces[at + TALLY] & STYLE,
        object = pieces[at + ID];
    const isReady = style < Style.blocked;
    if (!isReady && state.layout.objects[object]?.kind !== 'mutex') {
        scene.raster.fill(pixel(colours.quiet), left, right, bottom - 1, bottom);
        if (right - left > 90)
            addLabel(scene, row, left, right, () => waitText(style, object), colours.faint);
        return;
    }
    const value = pixel(isReady ? colours.ready : colours.blocked);
    scene.raster.fill(pale(value), left, right, top + 2, bottom);
    scene.raster.fill(
        value,
        left,
        right,
        isReady ? bottom - 2 : top + 2,
        isReady ? bottom : top + 4,
    );
    addLabel(
        scene,
        row,
        left,
        right,
        () => (!isReady ? waitText(style, object) : style === Style.woken ? 'ready' : 'preempted'),
        colours.ink,
    );
}

/** @param {Scene} scene @param {PlacedRow} row */
export function paintStates(scene, row) {
    const {pieces, top, height} = row,
        {raster, scale} = scene;
    const own = contextPixel(ownerOf(row.key));
    sortBySize(
        scene,
        row,
        () => own,
        (at, left, right) => {
            const style = pieces[at + TALLY] & STYLE;
            if (style > Style.spinning) {
                paintWait(scene, row, at, left, right);
                return;
            }
            if (style === Style.interrupted && at + STRIDE < pieces.length) {
                const resumed = Math.round(scale.x(pieces[at + STRIDE + BEGIN]));
                raster.fill(pale(own), right, resumed, top + 4, top + height - 4);
            }
            raster.fill(own, left, right, top, top + height);
            const place = () =>
                coreCount() > 1 ? `on ${nameIn('lanes', pieces[at + ID])}` : 'running';
            if (right - left > 54)
                addLabel(
                    scene,
                    row,
                    left,
                    right,
                    style === Style.spinning ? () => 'spinning' : place,
                );
        },
    );
    columns.paintLoad(scene, row);
}
