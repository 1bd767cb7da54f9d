// Where an instance's time went, as a stacked bar beside that of a typical instance.
import {button, element, swatch} from './dom.js';
import {formatShare, formatTime} from './format.js';
import {deadlineOf} from './names.js';
import {goTo} from './navigate.js';
import {itemFrom} from './pieces.js';
import {partColour} from './theme.js';

/** @typedef {Account['parts'][0]} Part */

/** @param {Account} account */
const totalOf = ({item}) => item[2] - item[1];

/** @param {Account} account @param {number} full @param {number} deadline */
function bar({parts}, full, deadline) {
    const made = element('div', 'parts', ...parts.map(({kind, by, ns}) => {
        const part = element('span');
        Object.assign(part.style, {width: `${ns / full * 100}%`, background: partColour(kind)});
        part.title = `${kind}${by ? `: ${by}` : ''}, ${formatTime(ns)}`;
        return part;
    }));
    if (deadline && deadline <= full) {
        const mark = made.appendChild(element('i'));
        mark.style.left = `${deadline / full * 100}%`;
        mark.title = `deadline, ${formatTime(deadline)}`;
    }
    return made;
}

/** @param {Explanation} explanation */
function partsTable(explanation) {
    const {parts, typical} = explanation, total = totalOf(explanation);
    const cell = (/** @type {string} */ text, className = '') => element('td', className, text);
    const line = (/** @type {Part} */ {kind, by, ns}) => {
        const usual = typical?.parts.find(part => part.kind === kind && part.by === by)?.ns ?? 0;
        const excess = ns - usual;
        return element('tr', '',
            element('td', 'text', swatch(partColour(kind)), ` ${kind}`), cell(by, 'text'),
            cell(formatTime(ns)), cell(formatShare(ns / total)),
            typical && cell(usual ? formatTime(usual) : '–', 'faint'),
            typical && cell(`${excess > 0 ? '+' : ''}${formatTime(excess)}`,
                excess > total / 10 ? 'bad' : 'faint'));
    };
    const titles = ['part', 'by', 'time', 'share', ...typical ? ['typical', 'difference'] : []];
    return element('table', 'account-parts',
        element('thead', '', element('tr', '',
            ...titles.map((title, index) => element('th', index < 2 ? 'text' : '', title)))),
        element('tbody', '', ...parts.toSorted((a, b) => b.ns - a.ns).map(line)));
}

/** @param {Explanation} explanation */
export function accountView(explanation) {
    const {typical, item, summary} = explanation, deadline = deadlineOf(item[0]);
    const full = Math.max(totalOf(explanation), typical ? totalOf(typical) : 0, 1);
    return element('div', 'stack',
        summary && element('p', '', summary),
        element('div', 'account',
            element('span', '', 'This one'), bar(explanation, full, deadline),
            element('b', '', formatTime(totalOf(explanation))),
            ...typical ? [
                element('span', '', button('Typical', () => goTo(itemFrom(typical.item)), 'link',
                    'Go to a typical instance')),
                bar(typical, full, deadline), element('span', '', formatTime(totalOf(typical))),
            ] : []),
        partsTable(explanation));
}

/** @param {Item} item @returns {Query} */
export const explainQuery = ({key, begin, end}) => ({key, begin, end});
