// The list of events and logs, with its search. It grows as it is scrolled.
import {byId, element, fill, searchBox} from './dom.js';
import {counted, formatShare, formatTime} from './format.js';
import {formatMoment, nameIn} from './names.js';
import {goToTime} from './navigate.js';
import {latestOnly, settle, source} from './source.js';
import {state, update, watchInTab, wholeTrace} from './state.js';

const TITLES = ['time', 'where', 'context', 'event', 'name', 'details'];
const LEVELS = ['', 'warning', 'bad'];
const NEAR_END = 400;

const search = searchBox('Search names, kinds, values and logs');
const logsOnly = Object.assign(element('input'), {type: 'checkbox'});
const fromView = Object.assign(element('input'), {type: 'checkbox', checked: true});
const progress = element('span', 'faint'),
    body = element('tbody');
const list = element(
    'div',
    'pane wide flush',
    element(
        'table',
        '',
        element(
            'thead',
            '',
            element('tr', '', ...TITLES.map(title => element('th', 'text', title))),
        ),
        body,
    ),
);

const startOfList = () =>
    Math.max(state.range?.from ?? 0, fromView.checked ? Math.floor(state.view.from) : 0);
/** A click on a row moves the view, and must leave the list as it is. */
let listedFrom = NaN;

/** @param {EventRow} row */
function line([time, lane, actor, kind, name, details, duration, level]) {
    const text = duration < 0 ? details : `took ${formatTime(duration)}  ${details}`;
    const place = state.layout.lanes[lane]?.context ? '' : nameIn('lanes', lane);
    const made = element(
        'tr',
        `choosable ${kind === 'lost' ? 'warning' : (LEVELS[level] ?? '')}`,
        ...[formatMoment(time), place, nameIn('contexts', actor), kind, name, text].map(cell =>
            Object.assign(element('td', 'text', cell), {title: cell}),
        ),
    );
    made.onclick = () => {
        body.querySelector('.chosen')?.classList.remove('chosen');
        made.classList.add('chosen');
        goToTime(time);
        listedFrom = startOfList();
        update({marker: time});
    };
    return made;
}

const isNearEnd = () => list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END;

const restart = latestOnly(async signal => {
    await settle(signal);
    const query = {
        search: search.value,
        logs: logsOnly.checked ? 1 : undefined,
        from: (listedFrom = startOfList()),
        to: state.range?.to,
    };
    /** @type {Answers['events']['next'] | undefined} */
    let next;
    while (next !== null) {
        /** @type {Answers['events'] | null} */
        const page = await source.ask('events', {...query, ...next}, signal);
        if (!page) return;
        if (!next) {
            fill(body);
            list.scrollTop = 0;
        }
        body.append(...page.rows.map(line));
        next = page.next;
        const found = counted(body.rows.length, 'event');
        if (!next) fill(progress, found);
        else if (isNearEnd())
            fill(progress, `${found}; searching, ${formatShare(next.reached / wholeTrace().to)}`);
        else fill(progress, `${found}; scroll for more`);
        while (next && !isNearEnd())
            await new Promise(resolve =>
                list.addEventListener('scroll', resolve, {once: true, signal}),
            );
    }
});

export function startEvents() {
    fill(
        byId('events'),
        element(
            'div',
            'line',
            search,
            element('label', 'line', logsOnly, 'Logs only'),
            element('label', 'line', fromView, 'Start at the view'),
            progress,
        ),
        list,
    );
    let isFromViewChosen = false;
    fromView.oninput = () => {
        isFromViewChosen = true;
        restart();
    };
    // A search is for the whole trace, until the user says otherwise.
    for (const control of [search, logsOnly]) {
        control.oninput = () => {
            fromView.checked &&= isFromViewChosen;
            restart();
        };
    }
    watchInTab('events', ['range', 'isDone'], restart);
    watchInTab('events', ['view'], () =>
        queueMicrotask(() => listedFrom === startOfList() || restart()),
    );
}
