// The opening page: what went wrong, each thing a click from its place in time.
import {accountView, explainQuery} from './account.js';
import {distributionPane} from './distribution.js';
import {button, byId, element, fill, placeholder} from './dom.js';
import {counted, formatCount, formatTime} from './format.js';
import {loadsView} from './loads.js';
import {deadlineOf, formatMoment, tracksOfKind} from './names.js';
import {familyOfWorst, goToInstance} from './navigate.js';
import {Track, itemFrom} from './pieces.js';
import {source} from './source.js';
import {state, update, watch} from './state.js';
import {TONES, cellOf, chapters, isShown, sectionView, tableView} from './tables.js';

/** By the keys of their tables. @type {Record<string, string>} */
const TROUBLES = {
    logs: 'Warnings and errors',
    stacks: 'Stacks that are nearly full',
    heaps: 'Failed allocations',
};

const verdict = source.isServer ? [] : ((await source.ask('verdict')) ?? []);

/** @param {string} title @param {import('./dom.js').Child[]} content */
const card = (title, ...content) =>
    element(
        'section',
        'card',
        title && element('h2', '', title),
        element('div', 'stack', ...content),
    );

/** @param {string} key */
const sectionWith = key => state.report.sections.find(one => one.key === key && one.rows.length);

/** A figure of the report as a whole. @param {string} key */
const figure = key =>
    state.report.sections
        .filter(section => section.key === '')
        .map(section => cellOf(section, section.rows[0], key))
        .find(Boolean);

/** @param {Worst} worst */
const visit = worst => {
    update({tab: 'selection'});
    goToInstance(familyOfWorst(worst), worst.at);
};

/** The target's own, for each job. @param {string} key */
function wholeRunFigures(key) {
    const wholeRun = sectionWith('whole_run');
    return wholeRun?.rows.map(row => cellOf(wholeRun, row, key)?.[1] ?? 0) ?? [];
}

/** A target that keeps only its worst instances also counts the misses that it let go. */
function missCount() {
    return Math.max(
        state.status.misses,
        wholeRunFigures('misses').reduce((sum, count) => sum + count, 0),
    );
}

function headline() {
    const misses = missCount(),
        hasGaps = sectionWith('loss') || figure('damaged')?.[1];
    const summary = verdict.find(section => section.key === 'summary');
    if (summary) return element('h1', TONES[summary.tone], summary.text);
    const soFar = state.status.done ? '' : ' so far';
    if (misses) return element('h1', 'bad', `${counted(misses, 'deadline')} missed${soFar}`);
    if (!tracksOfKind(Track.job).some(deadlineOf)) return element('h1', '', state.status.title);
    if (wholeRunFigures('stops_short').some(Boolean))
        return element('h1', 'warning', 'No miss was counted, but a job seems to have stopped');
    const isCovered = sectionWith('whole_run') && !wholeRunFigures('gap_follows').some(Boolean);
    return hasGaps && !state.status.live && !isCovered
        ? element('h1', 'warning', 'No miss was seen, but part of the trace is missing')
        : element('h1', 'good', `Every deadline was met${soFar}`);
}

function tiles() {
    /** @param {string} title @param {string | undefined} text @param {unknown} isBad */
    const tile = (title, text, isBad = false) =>
        element(
            'div',
            'card',
            element('span', 'faint', title),
            element('b', isBad ? 'bad' : '', text ?? '–'),
        );
    const gaps = figure('gaps')?.[1],
        hasDeadlines = tracksOfKind(Track.job).some(deadlineOf);
    const lost = figure('lost_events');
    return element(
        'div',
        'tiles',
        tile('Duration', figure('duration_ns')?.[0]),
        tile('Events', figure('events')?.[0]),
        tile(
            gaps ? `Lost, in ${counted(gaps, 'gap')}` : 'Lost events',
            gaps && !lost?.[1] ? 'not known' : lost?.[0],
            gaps,
        ),
        hasDeadlines && tile('Misses', formatCount(missCount()), missCount()),
    );
}

/** @param {Worst} worst */
function problemCard(worst) {
    const account = element('div');
    const {name, at} = worst;
    source.ask('locate', {...familyOfWorst(worst), at}).then(async found => {
        const explanation = found && (await source.ask('explain', explainQuery(itemFrom(found))));
        fill(account, explanation && accountView(explanation, source.isServer));
    });
    const title = `${worst.misses ? 'The worst miss' : `The longest ${worst.kind}`}: ${name}`;
    return card(
        '',
        element(
            'div',
            'line',
            element('h2', 'clipped', title),
            element('span', 'faint spread', `at ${formatMoment(at)}`),
            button('Show on the timeline', () => visit(worst), 'primary'),
        ),
        account,
    );
}

/** @param {Worst[]} list */
function worstTable(list) {
    /** @param {string} text @returns {Cell} */
    const cell = (text, value = 0, tone = 0) => [text, value, tone];
    const rows = list.map(({name, kind, count, misses, median, ns, at}) => [
        cell(name),
        cell(kind),
        cell(formatCount(count), count),
        misses ? cell(formatCount(misses), misses, 3) : null,
        count ? cell(formatTime(median), median) : null,
        cell(formatTime(ns), ns),
        median ? cell(`${(ns / median).toFixed(1)} ×`, ns / median) : null,
        cell(formatMoment(at), at),
    ]);
    const columns = [
        'name',
        'kind',
        'count',
        'misses',
        'median',
        'worst',
        'worst / median',
        'at',
    ].map((title, index) => ({key: title, title, type: index < 2 ? 'text' : 'number'}));
    const section = {key: 'worst', title: '', text: null, tone: 0, columns, rows};
    return tableView({kind: 'table', ...section}, (row, line) => {
        line.className = 'choosable';
        line.onclick = () => visit(list[rows.indexOf(row)]);
        line.lastElementChild?.replaceChildren(
            button(row[7]?.[0] ?? '', () => line.click(), 'link'),
        );
    });
}

/** @param {Section[]} sections */
const chapterCards = sections =>
    chapters(sections).map(chapter =>
        card(chapter.title, ...chapter.sections.map(section => sectionView(section))),
    );

/** A report has no drawer open at first, so its plots and tables are on this page. */
function reportCards() {
    const plots = element('div', 'plots');
    for (const worst of state.report.worst) {
        const {pane, show} = distributionPane('stack tight');
        show(worst).then(() => pane.querySelector('canvas') || pane.remove());
        plots.append(pane);
    }
    return [
        state.report.worst.length > 0 && card('Plots', plots),
        ...chapterCards(state.report.sections),
    ];
}

/** The rows that an analysis marked as bad or doubtful. @param {string} key */
function troubles(key) {
    const section = sectionWith(key);
    const rows =
        section?.rows.filter(row =>
            row.some(cell => ['warning', 'bad'].includes(TONES[cell?.[2] ?? 0])),
        ) ?? [];
    return section && rows.length > 0 && card(TROUBLES[key], sectionView({...section, rows}));
}

function serverCards() {
    const {worst, sections} = state.report;
    if (!worst.length)
        return chapterCards(sections.filter(({key}) => !['', 'cores'].includes(key ?? '-')));
    return chapterCards(['whole_run', 'loss'].flatMap(key => sectionWith(key) ?? []));
}

function cards() {
    const {worst, sections} = state.report;
    if (!sections.length) return [placeholder('Reading…')];
    const cores = sectionWith('cores'),
        kept = state.status.misses;
    const checks = verdict.filter(section => isShown(section) && section.kind !== 'paragraph');
    const problems = state.status.live ? [] : (sectionWith('problems')?.rows ?? []);
    const facts = sectionWith('facts')?.rows.map(row => row.map(one => one?.[0]).join(': ')) ?? [];
    return [
        element(
            'div',
            'stack tight',
            headline(),
            kept < missCount() &&
                element(
                    'p',
                    '',
                    `The target counted them, and the trace holds ${formatCount(kept)} of them.`,
                ),
            element('p', 'faint', facts.join(' · ')),
        ),
        checks.length > 0 && card('Checks', ...checks.map(section => sectionView(section))),
        tiles(),
        problems.length > 0 &&
            card(
                'Problems in the file',
                ...problems.map(([message]) => element('p', 'warning', message?.[0])),
            ),
        worst.length > 0 && state.status.done && problemCard(worst[0]),
        worst.length > 0 && card('Worst instances', worstTable(worst)),
        ...Object.keys(TROUBLES).map(troubles),
        cores && card('Load per core', loadsView(cores)),
        ...(source.isServer ? serverCards() : reportCards()),
    ];
}

export function startOverview() {
    let isStale = true;
    watch(['report', 'theme'], () => {
        isStale = true;
    });
    watch(['report', 'theme', 'page'], () => {
        if (!isStale || state.page !== 'overview') return;
        isStale = false;
        const page = byId('overview'),
            {scrollTop} = page;
        fill(page, ...cards()).scrollTop = scrollTop;
    });
}
