// What is drawn over the rows: gaps, the selection with its culprits, and the measure.
import {BEGIN, END, ID, STRIDE, firstEnding} from './pieces.js';
import {state} from './state.js';
import {colours} from './theme.js';

/** @typedef {import('./surface.js').Surface} Surface */
/** @typedef {import('./surface.js').Scale} Scale */

/** @type {Map<string, CanvasPattern | string>} */
const hatchings = new Map();

/** @param {Surface} surface @param {string} colour */
function hatching({pen}, colour) {
    if (!hatchings.has(colour)) {
        const tile = new OffscreenCanvas(7, 7);
        const tilePen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext('2d'));
        tilePen.fillStyle = `${colour}70`;
        for (let at = 0; at < 7; at++) tilePen.fillRect(at, 6 - at, 1, 1);
        hatchings.set(colour, pen.createPattern(tile, 'repeat') ?? colour);
    }
    return hatchings.get(colour) ?? colour;
}

/** @typedef {{left: number, width: number, colour: string}} Stretch */

/** The stretches of pixels that any of the tracks has a gap in. What was left out on purpose is
 * grey. @param {Scale} scale @param {Float64Array[]} tracks @returns {Stretch[]} */
export function gapStretches(scale, tracks) {
    const tints = ['', colours.quiet, colours.bad],
        stretches = [];
    const covered = new Uint8Array(tracks.length ? scale.width : 0);
    for (const gaps of tracks) {
        for (let at = firstEnding(gaps, scale.from); at < gaps.length; at += STRIDE) {
            const isMeant = state.layout.lossCauses[gaps[at + ID]] === 'not kept';
            const left = Math.max(Math.ceil(scale.x(gaps[at + BEGIN])), 0);
            const right = Math.floor(scale.x(gaps[at + END]));
            if (isMeant) covered.fill(1, left, Math.max(right, 0));
            else covered.fill(2, Math.max(left - 1, 0), Math.max(right, left + 1));
        }
    }
    for (let left = 0, right = 1; left < covered.length; left = right++) {
        while (covered[right] === covered[left]) right++;
        if (covered[left])
            stretches.push({left, width: right - left, colour: tints[covered[left]]});
    }
    return stretches;
}

/** @param {Surface} surface @param {Stretch[]} stretches
 * @param {number} top @param {number} height */
export function drawGaps(surface, stretches, top, height) {
    for (const {left, width, colour} of stretches)
        surface.box(
            width > 6 ? hatching(surface, colour) : `${colour}50`,
            left,
            top,
            width,
            height,
        );
}

/** @param {PlacedRow[]} rows The first row of each context. */
export function firstRows(rows) {
    return new Map(rows.toReversed().map(row => [row.lane.context, row]));
}

/** @param {Scale} scale @param {number} begin @param {number} end */
function extent(scale, begin, end) {
    const left = Math.round(scale.x(begin));
    return {left, width: Math.max(Math.round(scale.x(end)) - left, 1)};
}

/** Veils all but the explained instance and whatever delayed it.
 * @param {Surface} surface @param {Scale} scale @param {PlacedRow[]} rows */
export function drawCulprits(surface, scale, rows) {
    const {selection, explanation} = state;
    if (!selection || !explanation?.culprits.length) return;
    const {left, width} = extent(scale, selection.begin, selection.end);
    if (width < surface.width / 20 || left > surface.width || left + width < 0) return;
    const veil = `${colours.surface}99`,
        {pen} = surface,
        homes = firstRows(rows);
    const victim = rows.find(({key}) => key === selection.key);
    const involved = new Set(explanation.culprits.map(([, , , context]) => context || -1));
    involved.add(explanation.context);
    surface.box(veil, 0, 0, left, surface.height);
    surface.box(veil, left + width, 0, surface.width - left - width, surface.height);
    for (const {lane, top, height} of rows)
        if (lane.context && lane !== victim?.lane && !involved.has(lane.context))
            surface.box(veil, left, top, width, height);
    pen.lineWidth = 1.5;
    pen.strokeStyle = colours.bad;
    for (const [begin, end, , context] of explanation.culprits) {
        const part = extent(scale, begin, end),
            home = context ? homes.get(context) : null;
        if (home && home.lane !== victim?.lane)
            pen.strokeRect(part.left, home.top - 0.5, part.width, home.height + 1);
    }
    pen.lineWidth = 1;
}

/** @param {Surface} surface @param {Scale} scale @param {PlacedRow[]} rows
 * @param {Item | null} item @param {number} weight */
export function drawOutline({pen}, scale, rows, item, weight) {
    const row = rows.find(({key}) => key === item?.key);
    if (!item || !row) return;
    const {left, width} = extent(scale, item.begin, item.end);
    const spare = item.begin === item.end ? 5 : weight / 2;
    pen.strokeStyle = colours.ink;
    pen.lineWidth = weight;
    pen.strokeRect(left - spare, row.top - weight / 2, width + 2 * spare, row.height + weight);
    pen.lineWidth = 1;
}

/** @param {Surface} surface @param {Scale} scale */
export function drawRange(surface, scale) {
    if (state.marker !== null)
        surface.box(colours.ink, Math.round(scale.x(state.marker)), 0, 1, surface.height);
    if (!state.range) return;
    const {left, width} = extent(scale, state.range.from, state.range.to);
    surface.box(`${colours.accent}1c`, left, 0, width, surface.height);
    surface.box(colours.accent, left, 0, 1, surface.height);
    surface.box(colours.accent, left + width, 0, 1, surface.height);
}
