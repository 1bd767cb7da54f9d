// The names beside the lanes, with their controls.
import {button, byId, clipped, element, fill, swatch} from './dom.js';
import {counted} from './format.js';
import {state, toggle} from './state.js';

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
    const depth = state.deepened.includes(id)
        ? 'fewer levels'
        : counted(deeperKeys.length, 'deeper level');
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
        ),
        ...rows.map(row => row.caption && beside(row, clipped(row.caption))),
        deeperKeys.length > 0 &&
            beside(
                rows[rows.length - 1],
                button(depth, () => toggle('deepened', id), 'link always'),
            ),
    );
    made.dataset.lane = id;
    return made;
}

/** @param {HTMLElement} scroller @param {Band[]} bands */
export function fillSectionMenu(scroller, bands) {
    const menu = /** @type {HTMLSelectElement} */ (byId('sections'));
    fill(menu, ...bands.map(({lane, section, top}) => !lane && new Option(section, String(top))));
    menu.selectedIndex = -1;
    menu.onchange = () => {
        scroller.scrollTop = Number(menu.value);
        menu.selectedIndex = -1;
        menu.blur();
    };
}

/** @param {HTMLElement} parent @param {Band[]} bands */
export function fillGutter(parent, bands) {
    const {scrollTop} = parent;
    fill(parent);
    for (const band of bands) {
        const made = band.lane ? nameplate(band.lane) : heading(band);
        made.style.height = `${band.height}px`;
        parent.append(made);
    }
    parent.scrollTop = scrollTop;
}
