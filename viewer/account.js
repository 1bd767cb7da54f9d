// Where an instance's time went, as a stacked bar beside that of a typical instance.
import {button, element, swatch} from './dom.js';
import {formatTime} from './format.js';
import {deadlineOf} from './names.js';
import {goTo} from './navigate.js';
import {itemFrom} from './pieces.js';
import {isShown, sectionView} from './tables.js';
import {partColour} from './theme.js';

const KINDS = ['own', 'interrupt', 'preemption', 'blocking', 'sleep', 'scheduler', 'unknown'];
const THIS_ONE = 2,
    TYPICAL = 3,
    DIAGRAM = 4;

/** @param {number[]} item */
const lengthOfItem = ([, begin, end]) => end - begin;

/** @param {Part[]} parts @param {2 | 3} column @param {number} full @param {number} deadline */
function bar(parts, column, full, deadline) {
    const made = element(
        'div',
        'parts',
        ...parts
            .filter(part => part[column])
            .map(part => {
                const [kind, by] = part,
                    share = part[column] / full;
                const box = element(
                    'span',
                    share > 0.01 ? 'clipped wide' : 'clipped',
                    share > 0.08 && (by || kind),
                );
                Object.assign(box.style, {width: `${share * 100}%`, background: partColour(kind)});
                box.title = `${kind}${by ? `: ${by}` : ''}, ${formatTime(part[column])}`;
                return box;
            }),
    );
    if (deadline && deadline <= full) {
        const mark = made.appendChild(element('i'));
        mark.style.left = `${(deadline / full) * 100}%`;
    }
    return made;
}

/** @param {Explanation} explanation */
function bars({item, typical, parts: unordered}) {
    const parts = unordered.toSorted((a, b) => KINDS.indexOf(a[0]) - KINDS.indexOf(b[0]));
    const full = Math.max(lengthOfItem(item), typical ? lengthOfItem(typical) : 0, 1);
    const deadline = deadlineOf(item[0]);
    const legend = KINDS.filter(kind => parts.some(part => part[0] === kind)).map(kind =>
        element('span', '', swatch(partColour(kind)), ` ${kind}`),
    );
    return element(
        'div',
        'account',
        element('span', '', 'This one'),
        bar(parts, THIS_ONE, full, deadline),
        element('b', '', formatTime(lengthOfItem(item))),
        ...(typical
            ? [
                  element(
                      'span',
                      '',
                      button(
                          'Typical',
                          () => goTo(itemFrom(typical)),
                          'link',
                          'Go to a typical instance',
                      ),
                  ),
                  bar(parts, TYPICAL, full, deadline),
                  element('span', '', formatTime(lengthOfItem(typical))),
              ]
            : []),
        element('span'),
        element(
            'div',
            'record faint',
            ...legend,
            deadline > 0 && deadline <= full && element('span', '', '┆ deadline'),
        ),
    );
}

/** @param {Explanation} explanation @param {boolean} isBrief */
export function accountView(explanation, isBrief = false) {
    const [summary, ...rest] = explanation.sections.filter(
        section => isShown(section) && section.tone !== DIAGRAM,
    );
    const tablesFirst = rest.toSorted((a, b) => Number(b.title === '') - Number(a.title === ''));
    return element(
        'div',
        'stack explanation',
        element('p', 'summary', summary.text),
        bars(explanation),
        ...(isBrief
            ? []
            : tablesFirst.flatMap(section => [
                  section.title && element('h3', '', section.title),
                  sectionView(section, false),
              ])),
    );
}

/** @param {Item} item @returns {Query} */
export const explainQuery = ({key, begin, end}) => ({key, begin, end});
