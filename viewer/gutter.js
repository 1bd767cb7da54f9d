// The names beside the lanes, with their controls.
import {button, byId, clipped, element, fill, swatch} from './dom.js';
import {counted} from './format.js';
import {within} from './lanes.js';
import {state, toggle} from './state.js';

/** Names this far out of sight are made too, so that scrolling finds them ready. */
const NEARBY = 400;

/** @param {Band} band */
function heading({section, count}) {
    const arrow = state.collapsed.includes(section) ? '▸' : '▾';
    return button(
        `${arrow} ${section}${count > 4 ? ` (${count})` : ''}`,
        () => toggle('collapsed', section),
        'section',
    );
}

/** @param {Row} row @param {Node} content */
function beside({top, height}, content) {
    const made = element('div', 'row line', content);
    Object.assign(made.style, {top: `${top}px`, height: `${height}px`});
    return made;
}

/** @param {Lane} lane */
function nameplate(lane) {
    const {id, title, note, colour, rows, deeperKeys} = lane;
    const isDeepened = state.deepened.includes(id),
        deepen = () => toggle('deepened', id);
    const made = element(
        'div',
        'lane',
        element(
            'div',
            'line',
            colour && swatch(colour),
            clipped(title, 'spread'),
            clipped(note, 'faint'),
            button(state.pinned.includes(id) ? 'unpin' : 'pin', () => toggle('pinned', id), 'link'),
            !state.pinned.includes(id) && button('hide', () => toggle('hidden', id), 'link'),
            isDeepened && button('fewer levels', deepen, 'link always'),
        ),
        ...rows.filter(row => row.caption).map(row => beside(row, clipped(row.caption))),
        deeperKeys.length > 0 &&
            !isDeepened &&
            beside(
                rows[rows.length - 1],
                button(counted(deeperKeys.length, 'deeper level'), deepen, 'link always'),
            ),
    );
    made.dataset.lane = id;
    return made;
}

/** @param {HTMLElement} scroller @param {Band[]} bands */
export function fillSectionMenu(scroller, bands) {
    const menu = /** @type {HTMLSelectElement} */ (byId('sections'));
    fill(
        menu,
        ...bands
            .filter(({lane}) => !lane)
            .map(({section, top}) => new Option(section, String(top))),
    );
    menu.selectedIndex = -1;
    menu.onchange = () => {
        scroller.scrollTop = Number(menu.value);
        menu.selectedIndex = -1;
        menu.blur();
    };
}

/** A column of names. There may be a hundred thousand, so only those near the view are made. */
export class Gutter {
    #column = element('div', 'names');
    /** @type {Band[]} */
    #bands = [];
    /** @type {Map<Band, HTMLElement>} */
    #made = new Map();
    #parent;

    /** @param {HTMLElement} parent */
    constructor(parent) {
        this.#parent = parent;
        parent.append(this.#column);
        parent.addEventListener('scroll', () => this.#refresh());
        addEventListener('resize', () => this.#refresh());
    }

    /** @param {Band[]} bands */
    show(bands) {
        const {top = 0, height = 0} = bands.at(-1) ?? {};
        this.#bands = bands;
        this.#column.style.height = `${top + height}px`;
        this.#column.hidden = !bands.length;
        this.#refresh();
    }

    #refresh() {
        const {scrollTop} = this.#parent;
        const near = new Set(
            within(this.#bands, scrollTop - NEARBY, scrollTop + innerHeight + NEARBY),
        );
        for (const [band, made] of this.#made) {
            if (near.delete(band)) continue;
            made.remove();
            this.#made.delete(band);
        }
        for (const band of near) {
            const made = band.lane ? nameplate(band.lane) : heading(band);
            Object.assign(made.style, {top: `${band.top}px`, height: `${band.height}px`});
            this.#made.set(band, this.#column.appendChild(made));
        }
    }
}
