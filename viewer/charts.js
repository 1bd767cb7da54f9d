// A histogram and a plot over time of a family. A click goes to the greatest instance there.
import {definitions, element, hideTooltip, showTooltip} from './dom.js';
import {clamp, counted, formatTime} from './format.js';
import {deadlineOf, formatMoment, formatValue, isFrameTrack} from './names.js';
import {goTo} from './navigate.js';
import {HAS_MISS, Track, hasValues, itemFrom, kindOf} from './pieces.js';
import {Surface} from './surface.js';
import {colours} from './theme.js';

/** @typedef {NonNullable<Bin>} FullBin */
/** @typedef {{bin: FullBin, x: number, y: number}} Spot */
/** @typedef {(measure: number) => string} Formatter */

const AXIS = 16,
    TOP = 8,
    LEFT = 58,
    RIGHT = 6;

/** @param {FullBin} bin */
const binColour = bin => (itemFrom(bin[4]).flags & HAS_MISS ? colours.bad : colours.graph);

/** @param {string} name @param {Formatter} format @param {(surface: Surface) => Spot[]} draw
 * @param {number} weight Of height against width, in finding the spot nearest the pointer. */
function chart(name, format, draw, weight) {
    const canvas = element('canvas', 'chart');
    canvas.ariaLabel = name;
    /** @type {Spot[]} */
    let spots = [];
    new Surface(canvas, surface => {
        surface.box(colours.line, LEFT, surface.height - AXIS, surface.width - LEFT - RIGHT, 1);
        spots = draw(surface);
    });
    const nearest = (/** @type {MouseEvent} */ {offsetX, offsetY}) => {
        const distance = (/** @type {Spot} */ {x, y}) =>
            Math.hypot(x - offsetX, (y - offsetY) * weight);
        return spots.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best)).bin;
    };
    canvas.onpointermove = event => {
        const [count, least, greatest, sum, item] = nearest(event);
        showTooltip(
            event,
            element('b', '', counted(count, 'instance')),
            definitions([
                ['least', count > 1 && format(least)],
                ['mean', count > 1 && format(sum / count)],
                [count > 1 ? 'greatest' : 'value', format(greatest)],
                ['at', formatMoment(item[1])],
            ]),
        );
    };
    canvas.onpointerleave = hideTooltip;
    canvas.onclick = event => {
        hideTooltip();
        goTo(itemFrom(nearest(event)[4]));
    };
    return canvas;
}

/** @param {Surface} surface @param {string[]} across The first and last label of each axis.
 * @param {string[]} up */
function labelAxes(surface, across, up) {
    const {width, height} = surface;
    surface.text(colours.faint, across[0], LEFT, height - 6);
    surface.text(colours.faint, across[1], width - RIGHT, height - 6, 'right');
    surface.text(colours.faint, up[0], LEFT - 6, height - AXIS - 4, 'right');
    surface.text(colours.faint, up[1], LEFT - 6, TOP, 'right');
}

/** @param {Series} series @param {FullBin} all @param {Formatter} format */
function histogram({bars, logarithmic}, [, least, greatest], format) {
    const most = Math.max(...bars.map(bin => bin?.[0] ?? 0));
    return chart(
        'Histogram',
        format,
        surface => {
            const floor = surface.height - AXIS,
                step = (surface.width - LEFT - RIGHT) / bars.length;
            labelAxes(
                surface,
                [format(least), format(greatest)],
                ['0', most.toLocaleString('en-US')],
            );
            surface.text(
                colours.faint,
                logarithmic ? 'both scales logarithmic' : 'logarithmic count',
                (LEFT + surface.width) / 2,
                surface.height - 6,
                'center',
            );
            return bars.flatMap((bin, index) => {
                if (!bin) return [];
                const height = (Math.log1p(bin[0]) / Math.log1p(most)) * (floor - TOP);
                const x = Math.round(LEFT + index * step),
                    width = Math.round(LEFT + (index + 1) * step) - x;
                surface.box(binColour(bin), x, floor - height, Math.max(width - 1, 1), height);
                return {bin, x: x + step / 2, y: floor - height};
            });
        },
        0,
    );
}

/** @param {Series} series @param {FullBin} all @param {Formatter} format @param {Interval} range */
function plot({columns}, [, least, greatest, , item], format, range) {
    const dot = columns.filter(Boolean).length < 60 ? 4 : 2.5;
    const low = least,
        deadline = deadlineOf(item[0]);
    const high = deadline < greatest * 2 ? Math.max(greatest, deadline) : greatest;
    return chart(
        'Over time',
        format,
        surface => {
            const floor = surface.height - AXIS,
                width = surface.width - LEFT - RIGHT;
            const level = (/** @type {number} */ value) =>
                floor - clamp((value - low) / (high - low || 1), 0, 1) * (floor - TOP);
            const decimals = clamp(12 - String(Math.round(range.to - range.from)).length, 0, 9);
            const seconds = (/** @type {number} */ time) => formatMoment(time, decimals);
            labelAxes(
                surface,
                [seconds(range.from), seconds(range.to)],
                [format(low), format(high)],
            );
            for (let x = 0; deadline > low && deadline <= high && x < width; x += 6)
                surface.box(colours.bad, LEFT + x, Math.round(level(deadline)), 3, 1);
            return columns.flatMap((bin, index) => {
                if (!bin) return [];
                const x = LEFT + ((index + 0.5) / columns.length) * width,
                    y = level(bin[2]);
                surface.box(`${colours.graph}40`, x - 0.5, y, 1, level(bin[1]) - y);
                surface.box(binColour(bin), x - dot / 2, y - dot / 2, dot, dot);
                return {bin, x, y};
            });
        },
        1,
    );
}

/** @param {Series} series @param {Interval} range @returns {HTMLElement[]} */
export function charts(series, range) {
    const [all] = series.all;
    if (!all) return [element('p', 'faint', 'There is nothing to plot.')];
    if (all[0] === 1) return [element('p', 'faint', 'There is just one, so nothing to compare.')];
    const key = all[4][0];
    /** @type {Formatter} */
    const format = hasValues(key) ? value => formatValue(key, value) : formatTime;
    /** @type {Record<number, string>} */
    const measures = {
        [Track.mark]: 'Time since the last',
        [Track.job]: isFrameTrack(key) ? 'Duration' : 'Response',
    };
    const measure = hasValues(key) ? 'Value' : (measures[kindOf(key)] ?? 'Duration');
    return [
        element('p', 'faint', `${measure}, ${counted(all[0], 'instance')}`),
        plot(series, all, format, range),
        histogram(series, all, format),
    ];
}
