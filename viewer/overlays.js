// What is drawn over the rows: gaps, arrows, the selection with its culprits, and the measure.
import {
    BEGIN,
    BUSY,
    END,
    FOLDED,
    ID,
    IS_SEQUEL,
    STYLE,
    STRIDE,
    Style,
    TALLY,
    Track,
    firstEnding,
    kindOf,
} from './pieces.js';
import {state} from './state.js';
import {colours} from './theme.js';

/** @typedef {import('./surface.js').Surface} Surface */
/** @typedef {import('./surface.js').Scale} Scale */
/** @typedef {{x: number, y: number}} Point */

/** More arrows than this would hide the rows, so then only the selection's are drawn. */
const ARROW_LIMIT = 24,
    CROWD = 150;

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

/** @param {Row} row */
const middle = ({top, height}) => top + height / 2;

/** @param {PlacedRow[]} rows The first row of each context. */
function firstRows(rows) {
    return new Map(rows.toReversed().map(row => [row.lane.context, row]));
}

/** Calls back for each piece in sight that is no fold and has that style, unless the row is
 * crowded. @param {PlacedRow} row @param {Interval} range @param {number} style
 * @param {(at: number) => void} visit */
function eachStyled({pieces}, {from, to}, style, visit) {
    const first = firstEnding(pieces, from);
    const limit = Math.min(firstEnding(pieces, to) + STRIDE, pieces.length);
    if (limit - first > CROWD * STRIDE) return;
    for (let at = first; at < limit; at += STRIDE) {
        const tally = pieces[at + TALLY];
        if (tally < FOLDED && (tally & STYLE) === style && pieces[at + BEGIN] <= to) visit(at);
    }
}

/** @typedef {{from: Point, to: Point, isFlow: boolean, isSelected: boolean}} Arrow */

/** @param {PlacedRow[]} rows @param {Scale} scale @returns {Arrow[]} */
function wakeArrows(rows, scale) {
    const homes = firstRows(rows),
        {selection} = state;
    /** @type {Arrow[]} */
    const arrows = [];
    for (const row of rows.filter(({key}) => kindOf(key) === Track.state)) {
        const isChosen = row.lane.rows.some(({key}) => key === selection?.key);
        eachStyled(row, scale, Style.woken, at => {
            const waker = row.pieces[at + ID] && homes.get(row.pieces[at + ID]);
            if (!waker || waker === row) return;
            const time = row.pieces[at + BEGIN],
                x = scale.x(time),
                isDown = waker.top < row.top;
            arrows.push({
                from: {x, y: middle(waker)},
                to: {x, y: isDown ? row.top : row.top + row.height},
                isFlow: false,
                isSelected: Boolean(
                    isChosen &&
                    selection &&
                    time <= selection.end &&
                    row.pieces[at + END] >= selection.begin,
                ),
            });
        });
    }
    return arrows;
}

/** @param {PlacedRow[]} rows @param {Scale} scale @returns {Arrow[]} */
function flowArrows(rows, scale) {
    const around = {from: 2 * scale.from - scale.to, to: 2 * scale.to - scale.from};
    /** @type {{time: number, y: number, flow: number, isSequel: boolean}[]} */
    const steps = [];
    for (const row of rows.filter(({key}) => kindOf(key) === Track.mark)) {
        const {pieces} = row;
        eachStyled(row, around, Style.flow, at =>
            steps.push({
                time: pieces[at + BEGIN],
                y: middle(row),
                flow: pieces[at + BUSY],
                isSequel: Boolean(pieces[at + TALLY] & IS_SEQUEL),
            }),
        );
    }
    /** @type {Map<number, typeof steps[0]>} */
    const latest = new Map();
    const {selection} = state;
    const isChosen = (/** @type {number} */ time) =>
        Boolean(selection && time >= selection.begin && time <= selection.end);
    return steps
        .sort((a, b) => a.time - b.time)
        .flatMap(step => {
            const before = latest.get(step.flow);
            latest.set(step.flow, step);
            if (!before || !step.isSequel || step.time < scale.from || before.time > scale.to)
                return [];
            return {
                from: {x: scale.x(before.time), y: before.y},
                to: {x: scale.x(step.time), y: step.y},
                isFlow: true,
                isSelected: isChosen(before.time) || isChosen(step.time),
            };
        });
}

/** @param {Surface} surface @param {Arrow} arrow */
function drawArrow(surface, {from, to, isFlow}) {
    const {pen} = surface,
        colour = isFlow ? colours.accent : colours.faint;
    const rise = to.y > from.y ? -5 : 5,
        bend = (to.y - from.y) / 2 || 16;
    pen.strokeStyle = colour;
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.bezierCurveTo(from.x, from.y + bend, to.x, from.y + bend, to.x, to.y + rise);
    pen.stroke();
    surface.arrowhead(colour, to.x, to.y, rise);
    surface.box(colour, from.x - 1.5, from.y - 1.5, 3, 3);
}

/** @param {Surface} surface @param {Scale} scale @param {PlacedRow[]} rows */
export function drawArrows(surface, scale, rows) {
    for (const arrows of [wakeArrows(rows, scale), flowArrows(rows, scale)]) {
        const isMany = arrows.length > ARROW_LIMIT;
        const shown = isMany ? arrows.filter(one => one.isSelected) : arrows;
        if (shown.length <= ARROW_LIMIT) shown.forEach(arrow => drawArrow(surface, arrow));
    }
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
    if (width < 12 || left > surface.width || left + width < 0) return;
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
