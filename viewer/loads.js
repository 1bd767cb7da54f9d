// The load of each core over time, for the overview. A click goes to that time.
import {clipped, element} from './dom.js';
import {goToTime} from './navigate.js';
import {drawGaps, gapStretches} from './overlays.js';
import {BEGIN, END, LAST, STRIDE, Track, shiftFor, trackKey} from './pieces.js';
import {source} from './source.js';
import {state, update, wholeTrace} from './state.js';
import {Scale, Surface} from './surface.js';
import {cellOf} from './tables.js';
import {colours} from './theme.js';

const FEW_CORES = 8;

/** An area that is as tall as `room` where the load is `full`.
 * @param {Surface} surface @param {Scale} scale @param {Float64Array} load
 * @param {{full: number, room: number, colour: string}} look */
export function drawLoad(surface, scale, load, {full, room, colour}) {
    for (let at = 0; at < load.length; at += STRIDE) {
        const left = Math.floor(scale.x(load[at + BEGIN])),
            width = Math.max(Math.floor(scale.x(load[at + END])) - left, 1),
            height = Math.min(load[at + LAST] / full, 1) * room;
        surface.box(colour, left, surface.height - height, width, height);
    }
}

/** @param {Section} cores The report's table of them. */
export function loadsView(cores) {
    const isMany = cores.rows.length > FEW_CORES;
    const names = cores.rows.map(row => cellOf(cores, row, 'name')?.[0] ?? '');
    const lanes = names.map(name =>
        Math.max(
            state.layout.lanes.findIndex(lane => lane.name === name && !lane.context),
            0,
        ),
    );
    const keys = lanes.flatMap(lane => [trackKey(Track.load, lane), trackKey(Track.gap, lane)]);
    const picture = source.picture(keys, wholeTrace(), shiftFor(wholeTrace(), isMany ? 150 : 1200));
    return element(
        'div',
        isMany ? 'loads many' : 'loads',
        ...cores.rows.map((row, index) => {
            const canvas = element('canvas');
            picture.then(
                ({tracks}) =>
                    new Surface(canvas, surface => {
                        const scale = new Scale(wholeTrace(), surface.width);
                        drawLoad(surface, scale, tracks[2 * index], {
                            full: 1,
                            room: surface.height,
                            colour: colours.graph,
                        });
                        drawGaps(
                            surface,
                            gapStretches(scale, [tracks[2 * index + 1]]),
                            0,
                            surface.height,
                        );
                    }),
            );
            canvas.onclick = ({offsetX}) => {
                goToTime((offsetX / canvas.clientWidth) * wholeTrace().to, wholeTrace().to / 20);
                update({sought: {key: trackKey(Track.core, lanes[index])}});
            };
            return element(
                'div',
                '',
                clipped(names[index]),
                element('span', '', cellOf(cores, row, 'load')?.[0] ?? '–'),
                canvas,
            );
        }),
    );
}
