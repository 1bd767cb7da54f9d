// Arrows over the rows: who woke a task, and flows.
import {firstRows} from './overlays.js';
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

/** @param {Row} row */
const middle = ({top, height}) => top + height / 2;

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
