// The panel for the selected piece: its details, its account, and how it compares with its kind.
import {accountView, explainQuery} from './account.js';
import {describe} from './describe.js';
import {distributionPane} from './distribution.js';
import {button, byId, clipped, definitions, element, fill, placeholder} from './dom.js';
import {nameIn} from './names.js';
import {zoomTo} from './navigate.js';
import {HAS_MISS, Track, kindOf} from './pieces.js';
import {latestOnly, source} from './source.js';
import {state, update, watch, watchInTab} from './state.js';
import {stepInstance} from './steps.js';

/** @type {number[]} */
const EXPLAINED = [Track.job, Track.span, Track.interrupt];
/** @type {number[]} */
const WITH_ARGUMENTS = [Track.mark, Track.span, Track.async];

/** What the events at either end of a piece carried: arguments, or the text of a log.
 * @param {Item} item */
async function argumentsOf({key, id, begin, end}) {
    if (!WITH_ARGUMENTS.includes(kindOf(key))) return [];
    const answers = await Promise.all(
        [...new Set([begin, end])].map(time => source.ask('events', {from: time, to: time})),
    );
    const name = nameIn('labels', id);
    return answers
        .flatMap(answer => answer?.rows ?? [])
        .filter(row => row[5] && (row[4] === name || row[7] >= 0))
        .map(row => row[5]);
}

/** @param {Item} item */
function factsPane(item) {
    const {kind, name, facts} = describe(item),
        carried = element('div');
    argumentsOf(item).then(texts =>
        fill(carried, ...texts.map(text => element('p', 'carried', text))),
    );
    return element(
        'div',
        'pane facts stack',
        element(
            'h2',
            'line',
            clipped(name),
            kind !== name && element('span', 'tag', kind),
            item.flags & HAS_MISS ? element('span', 'tag bad', 'missed') : null,
        ),
        definitions(facts),
        carried,
        element(
            'div',
            'line',
            button('Zoom to it', () => zoomTo(item), '', 'F'),
            source.isServer &&
                element(
                    'span',
                    'joined',
                    button('‹ Previous', () => stepInstance(true), '', 'Shift N'),
                    button('Next ›', () => stepInstance(false), '', 'N'),
                ),
        ),
    );
}

const explain = latestOnly(async signal => {
    const {selection} = state;
    if (!selection || !EXPLAINED.includes(kindOf(selection.key)) || selection.count > 1) return;
    update({explanation: await source.ask('explain', explainQuery(selection), signal)});
});

export function startSelection() {
    const panel = byId('selection'),
        distribution = distributionPane();
    const account = element('div', 'pane wide');
    watch(['selection', 'isDone'], explain);
    watchInTab('selection', ['explanation', 'selection', 'theme'], () => {
        fill(account, state.explanation && accountView(state.explanation));
    });
    watchInTab('selection', ['selection', 'theme', 'range', 'isDone'], () => {
        const {selection} = state;
        if (!selection) {
            fill(panel, placeholder('Click anything on the timeline to see what it is.'));
            return;
        }
        const isExplained = EXPLAINED.includes(kindOf(selection.key));
        distribution.pane.classList.toggle('wide', !isExplained);
        fill(panel, factsPane(selection), isExplained && account, distribution.pane);
        distribution.show(describe(selection).family);
    });
}
