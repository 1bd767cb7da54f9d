// The lanes of the timeline: which are in sight, drawing them, and what lies under the pointer.
import {PieceCache} from './cache.js';
import {byId, canvasById} from './dom.js';
import {Gutter, fillSectionMenu} from './gutter.js';
import {arrange, buildLanes, within} from './lanes.js';
import {
    drawArrows,
    drawCulprits,
    drawGaps,
    drawOutline,
    drawRange,
    gapStretches,
} from './overlays.js';
import {paintRow} from './painters.js';
import {Track, kindOf, mostNotable} from './pieces.js';
import {Raster, pixel} from './raster.js';
import {ticksOf} from './ruler.js';
import {state, update, watch} from './state.js';
import {Scale, Surface} from './surface.js';
import {colours} from './theme.js';

/** Lanes this near the edge are fetched too, so that scrolling finds them ready. */
const NEARBY = 150;

export class Timeline {
    /** @type {Lane[]} */
    #lanes = [];
    #bands = arrange([]);
    /** As last drawn; those on top come first. @type {PlacedRow[]} */
    #rows = [];
    /** @type {Item | null} */
    #hovered = null;
    /** Of the tracks in sight or near it. @type {number[]} */
    #keys = [];
    #raster = new Raster();
    #pinnedHeight = 0;
    #scrollTop = 0;
    scroller = byId('scroller');
    surface = new Surface(canvasById('plot'), () => this.#draw(), true);
    #cache = new PieceCache(this.surface.redraw);

    constructor() {
        const gutters = {pinned: new Gutter(byId('pinned')), scrolling: new Gutter(this.scroller)};
        watch(['layout', 'theme', 'deepened'], () => {
            this.#lanes = buildLanes();
        });
        watch(
            ['layout', 'theme', 'deepened', 'pinned', 'hidden', 'collapsed', 'filter', 'involved'],
            () => {
                this.#bands = arrange(this.#lanes);
                gutters.pinned.show(this.#bands.pinned);
                gutters.scrolling.show(this.#bands.scrolling);
                fillSectionMenu(this.scroller, this.#bands.scrolling);
                this.surface.redraw();
            },
        );
        watch(
            ['view', 'range', 'marker', 'selection', 'explanation', 'status'],
            this.surface.redraw,
        );
        watch(['view'], () => {
            this.hover(null);
            this.#ask();
        });
        watch(['explanation'], () => this.#gatherInvolved());
        watch(['sought'], () => state.sought && this.#scrollTo(state.sought.key));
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

    /** @param {number} key */
    #scrollTo(key) {
        const hasTrack = (/** @type {Lane} */ {rows}) => rows.some(row => row.key === key);
        const lane =
            this.#lanes.find(hasTrack) ?? this.#lanes.find(one => one.deeperKeys.includes(key));
        if (!lane || state.pinned.includes(lane.id)) return;
        if (!hasTrack(lane)) update({deepened: [...state.deepened, lane.id]});
        const find = () => this.#bands.scrolling.find(band => band.lane?.id === lane.id);
        if (!find()) {
            update({
                filter: '',
                hidden: state.hidden.filter(id => id !== lane.id),
                collapsed: state.collapsed.filter(section => section !== lane.section),
            });
        }
        const {scrollTop, clientHeight} = this.scroller,
            band = find();
        if (!band) return;
        const row = band.height > clientHeight && band.lane?.rows.find(one => one.key === key);
        const {top, height} = row ? {top: band.top + row.top, height: row.height} : band;
        if (top < scrollTop || top + height > scrollTop + clientHeight)
            this.scroller.scrollTop = top - Math.max(clientHeight - height, 0) * (row ? 0.3 : 0.8);
    }

    /** After a jump, brings the lanes of an account together if some are out of sight. */
    #gatherInvolved() {
        const {explanation, sought, selection} = state;
        if (!selection) update({involved: []});
        if (!explanation || !selection || sought?.key !== selection.key) return;
        const contexts = new Set(explanation.culprits.map(([, , , context]) => context || -1));
        contexts.add(explanation.context || -1);
        const lanes = this.#lanes.filter(
            ({context, rows}) =>
                contexts.has(context) || rows.some(({key}) => key === selection.key),
        );
        const {scrollTop, clientHeight} = this.scroller;
        const inSight = new Set(
            within(this.#bands.scrolling, scrollTop, scrollTop + clientHeight)
                .filter(
                    ({top, height}) =>
                        height > clientHeight ||
                        (top >= scrollTop && top + height <= scrollTop + clientHeight),
                )
                .map(({lane}) => lane),
        );
        if (lanes.every(lane => inSight.has(lane) || state.pinned.includes(lane.id))) return;
        const isVictim = (/** @type {Lane} */ {rows}) =>
            rows.some(({key}) => key === selection.key);
        update({
            involved: lanes
                .sort((a, b) => Number(isVictim(b)) - Number(isVictim(a)))
                .map(({id}) => id),
        });
        this.scroller.scrollTop = 0;
        this.#scrollTo(selection.key);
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
            this.#paintBands(this.#bands.pinned, 0, 0, split, {raster, scale, labels: []}),
            this.#paintBands(this.#bands.scrolling, split - this.#scrollTop, split, height, {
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
