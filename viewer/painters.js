// How each kind of row looks.
//
// A piece too narrow to be a box becomes a pale line with a solid bar in it. For cores and tasks the
// bar is the share of the time that was busy. For spans, interrupts and jobs it is the duration of
// the longest, so that a rare long one stands out at any zoom.
import {waitText} from './describe.js';
import {formatTime} from './format.js';
import {
    contextColour,
    coreCount,
    deadlineOf,
    formatValue,
    isFrameTrack,
    labelColour,
    nameIn,
    trackName,
} from './names.js';
import {
    BEGIN,
    BUSY,
    END,
    FOLDED,
    HAS_MISS,
    HIGH,
    ID,
    IS_CUT,
    LAST,
    LONGEST,
    LOW,
    STYLE,
    STRIDE,
    Style,
    TALLY,
    Track,
    firstEnding,
    kindOf,
    ownerOf,
} from './pieces.js';
import {blend, pale, pixel} from './raster.js';
import {state, watch} from './state.js';
import {DARK_INK, colours} from './theme.js';

const NARROWEST_BOX = 3,
    NARROWEST_LABEL = 26;

/** Text to draw over the pixels. With no room, it is a tag that ends at `x`.
 * @typedef {{colour: string, text: string, x: number, y: number, room: number}} Label */
/** @typedef {{raster: import('./raster.js').Raster, scale: import('./surface.js').Scale,
 *     labels: Label[]}} Scene */
/** @typedef {(at: number, left: number, right: number) => void} PiecePainter */

/** Pixels by id, since looking a colour up by name for every piece is slow. */
const palettes = {labels: /** @type {number[]} */ ([]), contexts: /** @type {number[]} */ ([])};
watch(['theme', 'layout'], () => Object.assign(palettes, {labels: [], contexts: []}));
const labelPixel = (/** @type {number} */ id) => (palettes.labels[id] ??= pixel(labelColour(id)));
const contextPixel = (/** @type {number} */ id) =>
    (palettes.contexts[id] ??= pixel(contextColour(id)));

/** Gathers the narrow pieces of one row by column. */
class Columns {
    amounts = new Float64Array(0);
    longest = new Float64Array(0);
    values = new Int32Array(0);

    /** @param {number} width */
    reset(width) {
        if (width !== this.values.length) {
            this.amounts = new Float64Array(width);
            this.longest = new Float64Array(width);
            this.values = new Int32Array(width);
        }
        this.amounts.fill(0);
        this.longest.fill(0);
        this.values.fill(0);
    }

    /** @param {number} left @param {number} right @param {number} value
     * @param {number} longest @param {number} busy */
    add(left, right, value, longest, busy) {
        const first = Math.floor(left),
            limit = Math.max(Math.ceil(right - 0.5), first + 1);
        for (let x = Math.max(first, 0); x < Math.min(limit, this.values.length); x++) {
            this.amounts[x] += busy / (limit - first);
            if (longest < this.longest[x]) continue;
            this.longest[x] = longest;
            this.values[x] = value;
        }
    }

    /** @param {Scene} scene @param {PlacedRow} row @param {Float64Array} sizes
     * @param {number} full The size that fills the row. */
    paint({raster}, {top, height}, sizes, full) {
        let last = 0,
            faded = 0;
        for (let x = 0; x < sizes.length; x++) {
            const value = this.values[x];
            if (!value) continue;
            if (value !== last) faded = pale((last = value));
            const split =
                top + height - Math.max(Math.round(Math.min(sizes[x] / full, 1) * height), 1);
            raster.fill(faded, x, x + 1, top, split);
            raster.fill(value, x, x + 1, split, top + height);
        }
    }

    /** @param {Scene} scene @param {PlacedRow} row */
    paintLoad(scene, row) {
        this.paint(scene, row, this.amounts, 1 / scene.scale.perNs);
    }

    /** @param {Scene} scene @param {PlacedRow} row */
    paintLongest(scene, row, least = 0) {
        this.paint(scene, row, this.longest, Math.max(least, 1, ...this.longest));
    }
}

const columns = new Columns();

/** @param {Scene} scene @param {PlacedRow} row @param {PiecePainter} paint */
function eachInSight({scale}, {pieces}, paint) {
    for (let at = firstEnding(pieces, scale.from); at < pieces.length; at += STRIDE)
        if (pieces[at + BEGIN] <= scale.to)
            paint(at, scale.x(pieces[at + BEGIN]), scale.x(pieces[at + END]));
}

/** Gathers the pieces that are narrow or folded, and hands on the others with whole coordinates.
 * @param {Scene} scene @param {PlacedRow} row
 * @param {(at: number) => number} pixelOf 0 leaves a narrow piece out. @param {PiecePainter} box */
function sortBySize(scene, row, pixelOf, box) {
    const {pieces} = row;
    columns.reset(scene.scale.width);
    eachInSight(scene, row, (at, left, right) => {
        if (right - left >= NARROWEST_BOX && pieces[at + TALLY] < FOLDED) {
            box(at, Math.round(left), Math.round(right));
            return;
        }
        const value = pixelOf(at);
        if (value) columns.add(left, right, value, pieces[at + LONGEST], pieces[at + BUSY]);
    });
}

/** @param {Scene} scene @param {PlacedRow} row @param {number} left @param {number} right
 * @param {() => string} text */
function addLabel({labels, scale}, {top, height}, left, right, text, colour = DARK_INK) {
    const x = Math.max(left, 0) + 4,
        room = Math.min(right, scale.width) - x - 3;
    if (room >= NARROWEST_LABEL - 7 && height >= 12)
        labels.push({colour, text: text(), x, y: top + height / 2 + 0.5, room});
}

/** @param {Scene} scene @param {PlacedRow} row @param {(id: number) => number} pixelOf
 * @param {(id: number) => string} nameOf */
function paintBoxes(scene, row, pixelOf, nameOf) {
    const {pieces, top, height} = row;
    sortBySize(
        scene,
        row,
        at => pixelOf(pieces[at + ID]),
        (at, left, right) => {
            const id = pieces[at + ID],
                isCut = pieces[at + TALLY] & IS_CUT;
            const value = pixelOf(id),
                isDark = ((value >> 8) & 0xff) * 2 + (value & 0xff) < 330;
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
                isCut ? colours.ink : isDark ? '#ffffff' : DARK_INK,
            );
        },
    );
}

/** @param {Scene} scene @param {PlacedRow} row */
function paintCore(scene, row) {
    paintBoxes(scene, row, contextPixel, id => nameIn('contexts', id));
    columns.paintLoad(scene, row);
}

/** @param {Scene} scene @param {PlacedRow} row */
function paintSpans(scene, row) {
    paintBoxes(scene, row, labelPixel, id => nameIn('labels', id));
    columns.paintLongest(scene, row);
}

/** @param {Scene} scene @param {PlacedRow} row */
function paintInterrupts(scene, row) {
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
function paintStates(scene, row) {
    const {pieces, top, height} = row,
        {raster, scale} = scene;
    const own = contextPixel(ownerOf(row.key));
    sortBySize(
        scene,
        row,
        at => (pieces[at + BUSY] ? own : 0),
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
function paintJobs(scene, row) {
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
function paintFrames(scene, row) {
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
                const y = bottom - level(ns) > 17 ? bottom - 16 : level(ns) - 16;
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

/** @param {Scene} scene @param {PlacedRow} row */
function paintMarks(scene, row) {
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
function paintValues(scene, row) {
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

/** @type {Record<number, (scene: Scene, row: PlacedRow) => void>} */
const painters = {
    [Track.core]: paintCore,
    [Track.state]: paintStates,
    [Track.interrupt]: paintInterrupts,
    [Track.span]: paintSpans,
    [Track.async]: paintSpans,
    [Track.mark]: paintMarks,
    [Track.job]: paintJobs,
};

/** @param {Scene} scene @param {PlacedRow} row */
export function paintRow(scene, row) {
    (isFrameTrack(row.key) ? paintFrames : (painters[kindOf(row.key)] ?? paintValues))(scene, row);
}
