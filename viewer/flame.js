// The flame graph of the whole trace or the measured range. A click zooms to a box.
import {byId, definitions, element, fill, hideTooltip, placeholder, showTooltip} from './dom.js';
import {formatCount, formatShare, formatTime} from './format.js';
import {labelColour} from './names.js';
import {pixel} from './raster.js';
import {latestOnly, settle, source} from './source.js';
import {rangeQuery, state, watch, watchInTab} from './state.js';
import {Surface} from './surface.js';
import {colours, inkOn} from './theme.js';

/** @typedef {{name: string, row: FlameRow, parent: FlameNode | null, children: FlameNode[],
 *     depth: number, size: number}} FlameNode */
/** @typedef {{node: FlameNode, x: number, width: number, row: number}} Box */

const ROW = 18,
    ROWS = 400, // a canvas cannot be much taller
    ANCESTORS = 20;
/** Each measure's column in a FlameRow. */
const MEASURES = [
    ['Elapsed time', 4],
    ['Time on a processor', 5],
    ['Samples', 6],
];

/** @param {FlameRow[]} rows @param {number} column */
function buildTree(rows, column) {
    /** @type {FlameNode[]} */
    const nodes = [
        {name: 'all', row: [0, '', 0, 0, 0, 0, 0], parent: null, children: [], depth: 0, size: 0},
    ];
    for (const row of rows) {
        const parent = nodes[row[0]];
        const node = {
            name: row[1],
            row,
            parent,
            children: [],
            depth: parent.depth + 1,
            size: Number(row[column]),
        };
        parent.children.push(node);
        nodes.push(node);
    }
    for (const node of nodes.toReversed()) {
        if (node.parent) node.parent.size += node.size;
        node.children.sort((a, b) => b.size - a.size);
    }
    return nodes[0];
}

/** @param {FlameNode} focus @param {number} fullWidth */
function layOut(focus, fullWidth) {
    /** @type {Box[]} */
    const boxes = [];
    const first = Math.max(focus.depth - ANCESTORS, 0);
    for (let node = focus.parent; node && node.depth >= first; node = node.parent)
        boxes.push({node, x: 0, width: fullWidth, row: node.depth - first});
    const pending = [{node: focus, x: 0, width: fullWidth, row: focus.depth - first}];
    for (let box; (box = pending.pop());) {
        boxes.push(box);
        let {x} = box;
        for (const node of box.node.children) {
            const width = (node.size / focus.size) * fullWidth;
            if (width >= 0.5 && box.row < ROWS) pending.push({node, x, width, row: box.row + 1});
            x += width;
        }
    }
    return boxes;
}

/** @param {FlameNode} root @param {number} column */
function flameCanvas(root, column) {
    const canvas = element('canvas');
    canvas.ariaLabel = 'Flame graph';
    let focus = root;
    /** @type {Box[]} */
    let boxes = [];
    const labels = new Map(state.layout.labels.map(({name}, id) => [name, id]));
    const format = column === 6 ? formatCount : formatTime;
    const surface = new Surface(canvas, () => {
        boxes = layOut(focus, surface.width);
        for (const {node, x, width, row} of boxes) {
            const isPlain = node.depth < Math.max(focus.depth, 2),
                y = row * ROW;
            const colour = isPlain ? colours.line : labelColour(labels.get(node.name) ?? 0);
            surface.box(colour, x, y, Math.max(width - 1, 0.5), ROW - 1);
            const more = row === ROWS && node.children.length ? '  (click for deeper calls)' : '';
            const text = width > 160 ? `${node.name}  ${format(node.size)}${more}` : node.name;
            if (width > 26)
                surface.label(
                    isPlain ? colours.ink : inkOn(pixel(colour)),
                    text,
                    x + 4,
                    y + ROW / 2,
                    width - 8,
                );
        }
    });
    const refocus = (/** @type {FlameNode} */ node) => {
        const depth = layOut((focus = node), innerWidth).reduce(
            (most, box) => Math.max(most, box.row),
            0,
        );
        canvas.style.height = `${(depth + 1) * ROW}px`;
        surface.redraw();
    };
    const under = (/** @type {MouseEvent} */ {offsetX, offsetY}) =>
        boxes.find(
            ({x, width, row}) =>
                row === Math.floor(offsetY / ROW) && offsetX >= x && offsetX < x + width,
        )?.node;
    canvas.onclick = event => refocus(under(event) ?? root);
    canvas.onpointerleave = hideTooltip;
    canvas.onpointermove = event => {
        const node = under(event);
        showTooltip(
            event,
            node && element('b', '', node.name),
            node &&
                definitions([
                    ['total', `${format(node.size)}, ${formatShare(node.size / root.size)}`],
                    ['self', format(Number(node.row[column]))],
                    ['count', node.row[2] > 0 && formatCount(node.row[2])],
                ]),
        );
    };
    refocus(root);
    return canvas;
}

/** @param {FlameRow[]} rows */
function flameView(rows) {
    const measures = MEASURES.filter(([, column]) => rows.some(row => row[Number(column)]));
    if (!measures.length) return placeholder('There are no complete spans or samples here.');
    const choice = element(
        'select',
        '',
        ...measures.map(([title, column]) => new Option(String(title), String(column))),
    );
    const graph = element('div', 'flame');
    choice.ariaLabel = 'Measure';
    choice.onchange = () =>
        fill(graph, flameCanvas(buildTree(rows, Number(choice.value)), Number(choice.value)));
    choice.dispatchEvent(new Event('change'));
    return element(
        'div',
        'stack',
        element(
            'div',
            'line',
            choice,
            element('span', 'faint', 'Click a box to zoom in, and one above it to zoom out.'),
        ),
        graph,
    );
}

export function startFlame() {
    const pane = byId('flame').appendChild(element('div', 'pane wide'));
    /** @type {FlameRow[] | null} */
    let rows = null;
    watch(['theme'], () => rows && fill(pane, flameView(rows)));
    watchInTab(
        'flame',
        ['range', 'isDone'],
        latestOnly(async signal => {
            fill(pane, placeholder('Reading…'));
            await settle(signal);
            rows = (await source.ask('flame', source.isServer ? rangeQuery() : {}, signal)) ?? [];
            fill(pane, flameView(rows));
        }),
    );
}
