// The mouse on the timeline and its ruler.
import {describe} from './describe.js';
import {byId, definitions, element, hideTooltip, onDrag, showTooltip} from './dom.js';
import {clamp} from './format.js';
import {pan, select, show, unfold, zoom, zoomTo} from './navigate.js';
import {Track, kindOf} from './pieces.js';
import {state, update, wholeTrace} from './state.js';

/** @typedef {import('./timeline.js').Timeline} Timeline */

const SNAP_PIXELS = 6;

/** Where the pointer last was, from 0 to 1: keys zoom about it. */
export const pointer = {share: 0.5};

/** The time under the pointer, or the edge of a piece if one is close.
 * @param {Timeline} timeline @param {PointerEvent} event */
function snappedTime(timeline, {offsetX, offsetY, target}) {
    const {scale, surface} = timeline;
    const items =
        target !== surface.canvas
            ? []
            : [0, -SNAP_PIXELS, SNAP_PIXELS].map(step => timeline.itemAt(offsetX + step, offsetY));
    const edge = items
        .flatMap(item => (item?.count === 1 ? [item.begin, item.end] : []))
        .find(time => Math.abs(scale.x(time) - offsetX) <= SNAP_PIXELS);
    return clamp(edge ?? Math.round(scale.time(offsetX)), 0, wholeTrace().to);
}

/** @param {Timeline} timeline @param {PointerEvent} down @returns {import('./dom.js').Drag} */
function measuring(timeline, down) {
    const anchor = snappedTime(timeline, down);
    return {
        click: () => update({range: null}),
        move(event) {
            const time = snappedTime(timeline, event);
            update({range: {from: Math.min(anchor, time), to: Math.max(anchor, time)}});
        },
    };
}

/** @param {Timeline} timeline @param {PointerEvent} down @returns {import('./dom.js').Drag} */
function panning(timeline, down) {
    const {scale, scroller} = timeline,
        {scrollTop} = scroller;
    return {
        async click() {
            const item = timeline.itemAt(down.offsetX, down.offsetY);
            select(item && kindOf(item.key) !== Track.load ? await unfold(item) : null);
        },
        move({x, y}) {
            const step = (down.x - x) / scale.perNs;
            show({from: scale.from + step, to: scale.to + step});
            scroller.scrollTop = scrollTop + down.y - y;
        },
    };
}

/** @param {Timeline} timeline @param {WheelEvent} event */
function turnWheel({scroller, surface}, event) {
    event.preventDefault();
    hideTooltip();
    const unit = event.deltaMode ? 32 : 1,
        across = event.deltaX * unit,
        down = event.deltaY * unit;
    if (event.shiftKey) scroller.scrollTop += down + across;
    else if (Math.abs(across) > Math.abs(down)) pan(across / surface.width);
    else
        zoom(
            Math.exp(clamp(down * (event.ctrlKey ? 0.01 : 0.0025), -1, 1)),
            event.offsetX / surface.width,
        );
}

/** @param {Timeline} timeline @param {PointerEvent} event */
function point(timeline, event) {
    const item = event.buttons ? null : timeline.itemAt(event.offsetX, event.offsetY);
    pointer.share = event.offsetX / timeline.surface.width;
    timeline.hover(item);
    timeline.surface.canvas.style.cursor = event.buttons ? 'grabbing' : item ? 'pointer' : '';
    if (!item) {
        hideTooltip();
        return;
    }
    const {kind, name, facts} = describe(item);
    showTooltip(
        event,
        element('b', '', name),
        ' ',
        element('span', 'faint', kind),
        definitions(facts),
    );
}

/** @param {Timeline} timeline */
export function startPointer(timeline) {
    const {canvas} = timeline.surface,
        ruler = byId('ruler');
    onDrag(canvas, down => (down.shiftKey ? measuring : panning)(timeline, down));
    onDrag(ruler, down => measuring(timeline, down));
    for (const target of [canvas, ruler, byId('strip')])
        target.addEventListener('wheel', event => turnWheel(timeline, event), {passive: false});
    canvas.addEventListener('pointermove', event => point(timeline, event));
    canvas.addEventListener('pointerleave', () => {
        timeline.hover(null);
        hideTooltip();
    });
    canvas.addEventListener('dblclick', async ({offsetX, offsetY}) => {
        const item = timeline.itemAt(offsetX, offsetY) ?? state.selection;
        if (item) zoomTo(await unfold(item));
    });
}
