// Draws the lanes that are in sight, and tells what lies under the pointer.
import {drawArrows} from './arrows.js';
import {PieceCache} from './cache.js';
import {byId, canvasById} from './dom.js';
import {LaneList} from './lane_list.js';
import {within} from './lanes.js';
import {drawCulprits, drawGaps, drawOutline, drawRange, gapStretches} from './overlays.js';
import {paintRow} from './painters.js';
import {Track, kindOf, mostNotable} from './pieces.js';
import {Raster, pixel} from './raster.js';
import {ticksOf} from './ruler.js';
import {state, watch} from './state.js';
import {Scale, Surface} from './surface.js';
import {colours} from './theme.js';

/** Lanes this near the edge are fetched too, so that scrolling finds them ready. */
const NEARBY = 150;

export class Timeline {
    /** As last drawn; those on top come first. @type {PlacedRow[]} */
    #rows = [];
    /** @type {Item | null} */
    #hovered = null;
    /** Of the tracks in sight or near it. @type {number[]} */
    #keys = [];
    #raster = new Raster();
    #pinnedHeight = 0;
    #scrollTop = 0;
    surface = new Surface(canvasById('plot'), () => this.#draw(), true);
    #cache = new PieceCache(this.surface.redraw);
    #list = new LaneList(this.surface.redraw);
    scroller = this.#list.scroller;

    constructor() {
        watch(
            ['view', 'range', 'marker', 'selection', 'explanation', 'status'],
            this.surface.redraw,
        );
        watch(['view'], () => {
            this.hover(null);
            this.#ask();
        });
        const measure = () => {
            this.#pinnedHeight = byId('pinned').clientHeight;
            this.#scrollTop = Math.round(this.scroller.scrollTop);
            this.surface.redraw();
        };
        this.scroller.addEventListener('scroll', measure);
        new ResizeObserver(measure).observe(this.scroller);
    }

    get scale() {
        return new Scale(state.view, this.surface.width);
    }

    /** @param {Item | null} item */
    hover(item) {
        if (item || this.#hovered) this.surface.redraw();
        this.#hovered = item;
    }

    /** @param {number} x @param {number} y */
    itemAt(x, y) {
        const row = this.#rows.find(({top, height}) => y >= top - 1 && y <= top + height);
        if (!row) return null;
        const {scale} = this;
        /** @param {number} key @param {number} reach */
        const near = (key, reach) =>
            mostNotable(key, this.#cache.pieces(key), {
                from: scale.time(x - reach),
                to: scale.time(x + reach),
            });
        const under = near(row.key, kindOf(row.key) === Track.mark ? 5 : 0);
        const isWide = under && scale.x(under.end) - scale.x(under.begin) > 3;
        return (
            (isWide ? under : (near(row.key, 3) ?? under)) ??
            row.lane.gapKeys.map(key => near(key, 2)).find(Boolean) ??
            null
        );
    }

    /** Paints one list of bands, and returns its rows.
     * @param {Band[]} bands @param {number} offset @param {number} ceiling @param {number} floor
     * @param {import('./painting.js').Scene} scene */
    #paintBands(bands, offset, ceiling, floor, scene) {
        const {raster, scale} = scene,
            grid = ticksOf(scale).ticks;
        raster.ceiling = ceiling;
        raster.fill(pixel(colours.surface), 0, scale.width, ceiling, floor);
        for (const {x} of grid) raster.fill(pixel(colours.grid), x, x + 1, ceiling, floor);
        const near = within(bands, ceiling - NEARBY - offset, floor + NEARBY - offset).map(
            band => ({...band, top: band.top + offset}),
        );
        const rows = near.flatMap(({lane, top, height}) => {
            if (!lane) raster.fill(pixel(colours.band), 0, scale.width, top, top + height);
            raster.fill(pixel(colours.line), 0, scale.width, top + height - 1, top + height);
            if (!lane) return [];
            return within(lane.rows, ceiling - NEARBY - top, floor + NEARBY - top).map(row => ({
                ...row,
                lane,
                top: top + row.top,
                pieces: this.#cache.pieces(row.key),
            }));
        });
        const inSight = rows.filter(({top, height}) => top + height > ceiling && top < floor);
        for (const row of inSight) paintRow(scene, row);
        return {near, rows, inSight, ceiling, floor, labels: scene.labels};
    }

    #draw() {
        const {surface, scale} = this,
            {pen, width, height} = surface;
        const split = this.#pinnedHeight,
            raster = this.#raster;
        raster.resize(width, height);
        const areas = [
            this.#paintBands(this.#list.bands.pinned, 0, 0, split, {raster, scale, labels: []}),
            this.#paintBands(this.#list.bands.scrolling, split - this.#scrollTop, split, height, {
                raster,
                scale,
                labels: [],
            }),
        ];
        raster.copyTo(pen);
        for (const area of areas) this.#drawOver(area, scale);
        this.#rows = areas.flatMap(area => area.inSight);
        drawCulprits(surface, scale, this.#rows);
        drawArrows(surface, scale, this.#rows);
        drawOutline(surface, scale, this.#rows, this.#hovered, 1);
        drawOutline(surface, scale, this.#rows, state.selection, 2);
        drawRange(surface, scale);

        const rows = areas.flatMap(area => area.rows);
        const gapKeys = [...new Set(rows.map(row => row.lane.gapKeys))].flat();
        this.#keys = [...new Set([...rows.map(row => row.key), ...gapKeys])];
        surface.canvas.ariaBusy = String(!this.#ask());
        surface.canvas.dataset.rough = String(this.#cache.isRough);
    }

    /** Returns whether all that is in sight has arrived. */
    #ask() {
        return !this.surface.width || this.#cache.want(this.#keys, state.view, this.surface.width);
    }

    /** @param {{near: Band[], ceiling: number, floor: number,
     *     labels: import('./painting.js').Label[]}} area @param {Scale} scale */
    #drawOver({near, ceiling, floor, labels}, scale) {
        const {surface} = this,
            {pen} = surface;
        pen.save();
        pen.beginPath();
        pen.rect(0, ceiling, surface.width, floor - ceiling);
        pen.clip();
        const stretches = new Map(
            [...new Set(near.map(({lane}) => lane?.gapKeys ?? []))].map(keys => [
                keys,
                gapStretches(
                    scale,
                    keys.map(key => this.#cache.pieces(key)),
                ),
            ]),
        );
        for (const {lane, top, height} of near)
            if (lane) drawGaps(surface, stretches.get(lane.gapKeys) ?? [], top, height);
        for (const {colour, text, x, y, room} of labels) {
            if (room) {
                surface.label(colour, text, x, y, room);
            } else if (text) {
                const width = surface.textWidth(text) + 8;
                surface.box(`${colours.surface}d0`, x - width, y - 7, width, 14);
                surface.text(colour, text, x - 4, y, 'right');
            }
        }
        pen.restore();
    }
}
