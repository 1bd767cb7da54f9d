// The time axis. Ticks fall on round times of the trace itself, as the command line prints them.
import {byId, canvasById, fill} from './dom.js';
import {formatExactly, formatSeconds, formatTime, roundStep} from './format.js';
import {drawRange} from './overlays.js';
import {state, watch} from './state.js';
import {Scale, Surface} from './surface.js';
import {colours} from './theme.js';

const LEAST_SPACING = 110;

/** Labels are offsets from `origin`, which holds the digits that they would all share.
 * @param {Scale} scale */
export function ticksOf(scale) {
    const step = Math.max(roundStep(LEAST_SPACING / scale.perNs), 1);
    const start = BigInt(state.status.start);
    const left = start + BigInt(Math.ceil(Math.max(scale.from, 0)));
    const grain = 1000n ** BigInt(Math.ceil(Math.log10(step * 20) / 3));
    const origin = left - (((left % grain) + grain) % grain);
    const ticks = [];
    const first = Math.ceil(Number(left - origin) / step) * step;
    const shift = Number(origin - start);
    for (let offset = first; offset + shift <= scale.to && ticks.length < 200; offset += step)
        ticks.push({
            x: Math.round(scale.x(offset + shift)),
            text: formatExactly(offset, origin ? Number(grain / 1000n) : scale.to + Number(start)),
        });
    return {origin, decimals: Math.max(10 - String(grain).length, 0), ticks};
}

/** @param {Surface} surface @param {Scale} scale @param {Interval} range */
function drawMeasure(surface, scale, {from, to}) {
    const left = Math.max(scale.x(from), 0),
        right = Math.min(scale.x(to), surface.width);
    if (right < left) return;
    const text = `${formatTime(to - from)}`,
        half = surface.textWidth(text) / 2 + 6;
    const x = Math.max(half, Math.min((left + right) / 2, surface.width - half));
    surface.box(colours.accent, left, surface.height - 2, right - left, 2);
    surface.box(colours.accent, x - half, 4, half * 2, 18);
    surface.text(colours.surface, text, x, 13.5, 'center');
}

/** @param {Surface} surface */
function draw(surface) {
    const scale = new Scale(state.view, surface.width);
    const {origin, decimals, ticks} = ticksOf(scale);
    const text = origin ? `${formatSeconds(origin, decimals)} +` : '';
    if (byId('origin-time').textContent !== text) fill(byId('origin-time'), text);
    for (const tick of ticks) {
        surface.box(colours.quiet, tick.x, 7, 1, surface.height);
        if (tick.x + 5 + surface.textWidth(tick.text) <= surface.width)
            surface.text(colours.faint, tick.text, tick.x + 5, 13);
    }
    drawRange(surface, scale);
    if (state.range) drawMeasure(surface, scale, state.range);
}

export function startRuler() {
    watch(
        ['view', 'range', 'marker', 'theme', 'status'],
        new Surface(canvasById('ruler'), draw).redraw,
    );
}
