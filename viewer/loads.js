// The load of each core over time, for the overview. A click goes to that time.
import {clipped, element} from './dom.js';
import {goToTime} from './navigate.js';
import {drawGaps, gapStretches} from './overlays.js';
import {BEGIN, BUSY, END, STRIDE, Track, shiftFor, trackKey} from './pieces.js';
import {source} from './source.js';
import {state, update, wholeTrace} from './state.js';
import {Scale, Surface} from './surface.js';
import {cellOf} from './tables.js';
import {colours} from './theme.js';

const FEW_CORES = 8,
    BAR_PIXELS = 4;

/** @param {Surface} surface @param {Float64Array} pieces */
function drawBars(surface, pieces) {
    const shares = new Float64Array(Math.floor(surface.width / BAR_PIXELS));
    const scale = new Scale(wholeTrace(), shares.length),
        step = surface.width / shares.length;
    for (let at = 0; at < pieces.length; at += STRIDE) {
        const left = scale.x(pieces[at + BEGIN]),
            right = scale.x(pieces[at + END]);
        const density = pieces[at + BUSY] / (pieces[at + END] - pieces[at + BEGIN] || 1);
        for (let bar = Math.floor(left); bar < right; bar++)
            shares[bar] += density * (Math.min(right, bar + 1) - Math.max(left, bar));
    }
    surface.box(colours.band, 0, 0, surface.width, surface.height);
    shares.forEach((share, bar) => {
        const x = Math.round(bar * step),
            height = Math.min(share, 1) * surface.height;
        surface.box(
            colours.graph,
            x,
            surface.height - height,
            Math.round((bar + 1) * step) - x,
            height,
        );
    });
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
    const keys = lanes.flatMap(lane => [trackKey(Track.core, lane), trackKey(Track.gap, lane)]);
    const picture = source.picture(keys, wholeTrace(), shiftFor(wholeTrace(), isMany ? 200 : 1500));
    return element(
        'div',
        isMany ? 'loads many' : 'loads',
        ...cores.rows.map((row, index) => {
            const canvas = element('canvas');
            picture.then(
                ({tracks}) =>
                    new Surface(canvas, surface => {
                        drawBars(surface, tracks[2 * index]);
                        const scale = new Scale(wholeTrace(), surface.width);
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
                update({sought: {key: keys[2 * index]}});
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
