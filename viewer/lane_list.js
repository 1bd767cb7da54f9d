// The lanes as they are arranged now, with their names, and bringing one into sight.
import {byId} from './dom.js';
import {Gutter, fillSectionMenu} from './gutter.js';
import {arrange, buildLanes, within} from './lanes.js';
import {state, update, watch} from './state.js';

export class LaneList {
    /** @type {Lane[]} */
    #lanes = [];
    bands = arrange([]);
    scroller = byId('scroller');

    /** @param {() => void} onChange */
    constructor(onChange) {
        const gutters = {pinned: new Gutter(byId('pinned')), scrolling: new Gutter(this.scroller)};
        watch(['layout', 'theme', 'deepened'], () => {
            this.#lanes = buildLanes();
        });
        watch(
            [
                'layout',
                'theme',
                'deepened',
                'pinned',
                'hidden',
                'collapsed',
                'filter',
                'busyTracks',
                'involved',
            ],
            () => {
                this.bands = arrange(this.#lanes);
                gutters.pinned.show(this.bands.pinned);
                gutters.scrolling.show(this.bands.scrolling);
                fillSectionMenu(this.scroller, this.bands.scrolling);
                onChange();
            },
        );
        watch(['explanation'], () => this.#gatherInvolved());
        watch(['sought'], () => state.sought && this.#scrollTo(state.sought.key));
    }

    /** @param {number} key */
    #scrollTo(key) {
        const hasTrack = (/** @type {Lane} */ {rows}) => rows.some(row => row.key === key);
        const lane =
            this.#lanes.find(hasTrack) ?? this.#lanes.find(one => one.deeperKeys.includes(key));
        if (!lane || state.pinned.includes(lane.id)) return;
        if (!hasTrack(lane)) update({deepened: [...state.deepened, lane.id]});
        const find = () => this.bands.scrolling.find(band => band.lane?.id === lane.id);
        if (!find()) {
            update({
                filter: '',
                busyTracks: null,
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
            within(this.bands.scrolling, scrollTop, scrollTop + clientHeight)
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
            busyTracks: null,
            involved: lanes
                .sort((a, b) => Number(isVictim(b)) - Number(isVictim(a)))
                .map(({id}) => id),
        });
        this.scroller.scrollTop = 0;
        this.#scrollTo(selection.key);
    }
}
