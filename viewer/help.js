// The help sheet.
import {button, byId, definitions, element, fill, swatch} from './dom.js';
import {BINDINGS} from './keys.js';
import {colours, paletteColour} from './theme.js';

/** @param {string} keys */
const keycaps = keys => element('span', '', ...keys.split(' ').map(key => element('kbd', '', key)));

/** @type {[string, string][]} */
const MOUSE = [
    ['Wheel', 'Zoom; over the names, scroll'],
    ['Shift wheel', 'Scroll through the lanes'],
    ['Drag', 'Pan'],
    ['Shift drag', 'Measure a range; so does a drag on the ruler'],
    ['Click', 'Select; in a crowd, a miss or the longest'],
    ['Double click', 'Zoom to it'],
];

function legend() {
    return definitions([
        [swatch(paletteColour(0)), 'Running; a thin bar while it is interrupted'],
        [swatch(colours.ready), 'Ready or preempted: underlined'],
        [swatch(colours.blocked), 'Waiting for a mutex: overlined'],
        [swatch(colours.interrupt), 'Interrupt'],
        [swatch(colours.bad), 'Missed deadline, and the outline of what caused it'],
        ['▨', 'Events were lost here; grey if they were left out on purpose'],
        ['↑ ↓', 'Release and deadline of a job'],
        ['◆ ■ ▲', 'Instant or flow, log, warning or error'],
        ['▁▃▇', 'Too many to draw: the load, the number of marks, or the longest duration'],
    ]);
}

export function showHelp() {
    const sheet = /** @type {HTMLDialogElement} */ (byId('help-sheet'));
    fill(
        sheet,
        element(
            'div',
            'stack',
            element(
                'div',
                'line',
                element('h2', 'spread', 'Using the timeline'),
                button('Close', () => sheet.close()),
            ),
            element(
                'div',
                'columns',
                element(
                    'div',
                    'stack',
                    element('h3', '', 'Mouse'),
                    definitions(MOUSE),
                    element('h3', '', 'Colours and marks'),
                    legend(),
                ),
                element(
                    'div',
                    'stack',
                    element('h3', '', 'Keys'),
                    definitions([
                        [keycaps('W S'), 'Zoom in and out'],
                        [keycaps('A D'), 'Pan'],
                        ...BINDINGS.map(
                            ({key, shown, text}) =>
                                /** @type {[Node, string]} */ ([
                                    keycaps(shown ?? key.toUpperCase()),
                                    text,
                                ]),
                        ),
                    ]),
                ),
            ),
        ),
    );
    sheet.onclick = ({target}) => target === sheet && sheet.close();
    sheet.showModal();
}
