// Keeps the view in the address, so that it can be reloaded or passed on.
import {fitted} from './navigate.js';
import {itemFrom, itemNumbers} from './pieces.js';
import {state, update, watch} from './state.js';
import {systemTheme} from './theme.js';

const LISTS = /** @type {const} */ (['pinned', 'hidden', 'deepened', 'collapsed']);
const QUIET_MS = 200;

function write() {
    const {page, tab, theme, view, range, selection, filter, follows} = state;
    const interval = (/** @type {Interval} */ {from, to}) => [from, to].map(Math.round).join('_');
    const fields = [
        ['page', page === 'overview' ? '' : page],
        ['view', follows ? '' : interval(view)],
        ['range', range ? interval(range) : ''],
        ['selection', selection ? itemNumbers(selection).join('_') : ''],
        ['tab', tab],
        ['filter', filter],
        ['theme', theme === systemTheme ? '' : theme],
        ...LISTS.flatMap(list => state[list].map(entry => [list, entry])),
    ];
    history.replaceState(null, '', `#${new URLSearchParams(fields.filter(([, value]) => value))}`);
}

function read() {
    const fields = new URLSearchParams(location.hash.slice(1));
    /** @param {string} name @param {number} count */
    const numbers = (name, count) => {
        const found = fields.get(name)?.split('_').map(Number);
        return found?.length === count && found.every(Number.isFinite) ? found : null;
    };
    /** @param {string} name @param {string[]} choices The first is the default. */
    const choice = (name, ...choices) =>
        choices.find(one => one === fields.get(name)) ?? choices[0];
    const view = numbers('view', 2),
        range = numbers('range', 2),
        item = numbers('selection', 7);
    const asked = view && {from: view[0], to: view[1]};
    update({
        page: choice('page', 'overview', 'timeline'),
        tab: choice('tab', '', 'selection', 'statistics', 'flame', 'events'),
        theme: choice('theme', systemTheme, 'light', 'dark'),
        filter: fields.get('filter') ?? '',
        follows: !view || view[0] >= view[1],
        // While the trace is being read, the view may lie past what is known of it.
        view:
            asked && asked.from < asked.to
                ? state.status.indexed
                    ? fitted(asked)
                    : asked
                : state.view,
        range: range && {from: range[0], to: range[1]},
        selection: item && itemFrom(item),
        explanation: null,
        ...Object.fromEntries(LISTS.map(list => [list, fields.getAll(list)])),
    });
    if (item) update({sought: {key: item[0]}});
}

export function startAddress() {
    let timer = 0;
    read();
    addEventListener('hashchange', read);
    watch(
        ['page', 'tab', 'theme', 'view', 'follows', 'range', 'selection', 'filter', ...LISTS],
        () => {
            timer ||= setTimeout(() => {
                timer = 0;
                write();
            }, QUIET_MS);
        },
    );
}
