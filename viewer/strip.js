// The whole trace in a strip: its load or frame times, misses and gaps, and where the view is.
import {PieceCache} from './cache.js';
import {canvasById, onDrag} from './dom.js';
import {drawLoad} from './loads.js';
import {coreCount, isFrameTrack, tracksOfKind} from './names.js';
import {lengthOf, show, widestView} from './navigate.js';
import {drawGaps, drawRange, gapStretches} from './overlays.js';
import {BEGIN, END, LAST, LONGEST, STRIDE, Track, trackKey} from './pieces.js';
import {state, watch} from './state.js';
import {Scale, Surface} from './surface.js';
import {colours} from './theme.js';

const LOAD = trackKey(Track.load, 0),
    MISSES = trackKey(Track.misses, 0);
const MISS_HEIGHT = 8;

/** @param {Surface} surface @param {Scale} scale @param {Float64Array} load */
function drawAllLoad(surface, scale, load) {
    let full = coreCount();
    for (let at = 0; !coreCount() && at < load.length; at += STRIDE)
        full = Math.max(full, load[at + LAST], 1);
    drawLoad(surface, scale, load, {
        full,
        room: surface.height - MISS_HEIGHT,
        colour: `color-mix(in srgb, ${colours.graph}, ${colours.surface})`,
    });
}

/** @param {Surface} surface @param {Scale} scale @param {Float64Array} frames */
function drawFrames(surface, scale, frames) {
    let full = 1;
    for (let at = 0; at < frames.length; at += STRIDE) full = Math.max(full, frames[at + LONGEST]);
    for (let at = 0; at < frames.length; at += STRIDE) {
        const left = Math.round(scale.x(frames[at + BEGIN]));
        const width = Math.round(scale.x(frames[at + END])) - left;
        const height = Math.max((frames[at + LONGEST] / full) * (surface.height - MISS_HEIGHT), 2);
        surface.box(colours.graph, left, surface.height - height, Math.max(width - 1, 2), height);
    }
}

/** @param {Surface} surface @param {Scale} scale @param {Float64Array} misses */
function drawMisses(surface, scale, misses) {
    for (let at = 0; at < misses.length; at += STRIDE)
        surface.arrowhead(colours.bad, Math.round(scale.x(misses[at + BEGIN])), MISS_HEIGHT, -6);
}

/** @param {Surface} surface @param {Scale} scale */
function drawWindow(surface, scale) {
    const left = Math.round(scale.x(state.view.from));
    const right = Math.max(Math.round(scale.x(state.view.to)), left + 2);
    surface.box(`${colours.band}a0`, 0, MISS_HEIGHT, left, surface.height);
    surface.box(`${colours.band}a0`, right, MISS_HEIGHT, surface.width - right, surface.height);
    surface.pen.strokeStyle = colours.accent;
    surface.pen.lineWidth = 2;
    surface.pen.strokeRect(left + 1, 1, right - left - 2, surface.height - 2);
}

export function startStrip() {
    const canvas = canvasById('strip');
    /** What stays the same while the view moves. @type {ImageData | null} */
    let backdrop = null;
    const refresh = () => {
        backdrop = null;
        surface.redraw();
    };
    const cache = new PieceCache(refresh);
    const surface = new Surface(canvas, ({pen, width, height}) => {
        const scale = new Scale(widestView(), width);
        if (backdrop?.width === canvas.width) {
            pen.putImageData(backdrop, 0, 0);
        } else {
            const gaps = tracksOfKind(Track.gap);
            const pieces = (/** @type {number} */ key) => cache.pieces(key);
            const graph = state.layout.tracks.find(isFrameTrack) ?? LOAD;
            cache.want([graph, MISSES, ...gaps], scale, width / 2);
            (graph === LOAD ? drawAllLoad : drawFrames)(surface, scale, pieces(graph));
            drawGaps(surface, gapStretches(scale, gaps.map(pieces)), MISS_HEIGHT, height);
            drawMisses(surface, scale, pieces(MISSES));
            backdrop = pen.getImageData(0, 0, canvas.width, canvas.height);
        }
        drawRange(surface, scale);
        drawWindow(surface, scale);
    });
    watch(['status', 'layout', 'theme'], refresh);
    watch(['view', 'range', 'marker'], surface.redraw);

    onDrag(canvas, down => {
        const scale = new Scale(widestView(), surface.width),
            {view} = state;
        const grip = scale.time(down.offsetX),
            length = lengthOf(view);
        const isOnWindow =
            length < lengthOf(scale) * 0.9 &&
            down.offsetX > scale.x(view.from) - 4 &&
            down.offsetX < scale.x(view.to) + 4;
        return {
            click: () => show({from: grip - length / 2, to: grip + length / 2}),
            move({offsetX}) {
                const time = scale.time(offsetX);
                if (isOnWindow) show({from: view.from + time - grip, to: view.to + time - grip});
                else show({from: Math.min(grip, time), to: Math.max(grip, time)});
            },
        };
    });
}
