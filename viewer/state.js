// All that the views share. They change it through update(), and follow it with watch().
import {source} from './source.js';

const [status, layout] = await Promise.all([source.ask('status'), source.ask('layout')]);

export const state = {
    status: /** @type {Status} */ (status),
    layout: /** @type {Layout} */ (layout),
    report: /** @type {TraceReport} */ ({sections: [], worst: []}),
    awaitsReport: false,
    /** Whether all of the trace has been read. */
    isDone: Boolean(status?.done),
    page: 'overview',
    /** The drawer's panel; '' when it is closed. */
    tab: '',
    theme: 'light',
    view: /** @type {Interval} */ ({from: 0, to: 1}),
    /** Whether the view stays on the whole trace, or on the end of a recording, as it grows. */
    follows: true,
    /** What has been measured; the drawer's figures are for it. */
    range: /** @type {Interval | null} */ (null),
    /** The time of the event chosen in the list. */
    marker: /** @type {number | null} */ (null),
    selection: /** @type {Item | null} */ (null),
    explanation: /** @type {Explanation | null} */ (null),
    /** The track to scroll to. */
    sought: /** @type {{key: number} | null} */ (null),
    filter: '',
    /** When given, lanes with none of these tracks are left out. */
    busyTracks: /** @type {Set<number> | null} */ (null),
    /** Ids of lanes. */
    pinned: /** @type {string[]} */ ([]),
    hidden: /** @type {string[]} */ ([]),
    deepened: /** @type {string[]} */ ([]),
    involved: /** @type {string[]} */ ([]),
    /** Titles of sections. */
    collapsed: /** @type {string[]} */ ([]),
};

/** @typedef {keyof typeof state} Field */

/** @type {{fields: Field[], react: () => void}[]} */
const watchers = [];

/** @param {Field[]} fields @param {() => void} react Called now, and after any of them changes. */
export function watch(fields, react) {
    watchers.push({fields, react});
    react();
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
    const changed = /** @type {Field[]} */ (Object.keys(changes)).filter(
        field => changes[field] !== state[field],
    );
    Object.assign(state, changes);
    for (const {fields, react} of watchers)
        if (fields.some(field => changed.includes(field))) react();
}

/** @param {'pinned' | 'hidden' | 'deepened' | 'collapsed'} field @param {string} entry */
export function toggle(field, entry) {
    const others = state[field].filter(other => other !== entry);
    update({[field]: others.length < state[field].length ? others : [...others, entry]});
}

/** Like watch(), for a panel of the drawer, which does no work while it is out of sight.
 * @param {string} tab @param {Field[]} fields @param {() => void} react */
export function watchInTab(tab, fields, react) {
    let isStale = true;
    watch(fields, () => {
        isStale = true;
    });
    watch([...fields, 'tab', 'page'], () => {
        if (!isStale || state.tab !== tab || state.page !== 'timeline') return;
        isStale = false;
        react();
    });
}

/** @returns {Interval} */
export const wholeTrace = () => ({from: 0, to: Math.max(state.status.duration, 1)});

/** The measured range, as the parameters of a question. @returns {Query} */
export const rangeQuery = () => ({...state.range});
