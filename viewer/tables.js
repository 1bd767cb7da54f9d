// Shows the sections of any document, whatever analysis made them.
import {button, element, fill, searchBox} from './dom.js';
import {formatCount} from './format.js';
import {goToInstance} from './navigate.js';

export const TONES = ['', 'good', 'warning', 'bad', ''];
const ROWS_AT_FIRST = 50,
    MORE_ROWS = 500;

/** The pieces that the rows of each table count; host/serve/family.c defines them.
 * @type {Record<string, string>} */
const FAMILIES = {
    spans: 'span',
    async_spans: 'async',
    interrupts: 'interrupt',
    jobs: 'job',
    frame_sets: 'job',
    contexts: 'run',
    cores: 'core',
    ready_latency: 'latency',
    instants: 'mark',
    counters: 'counter',
    queues: 'level',
    heaps: 'heap',
    mutexes: 'wait',
    loss: 'gap',
};

/** @param {Section} section @param {Cell[]} row @param {string} key */
export const cellOf = ({columns}, row, key) =>
    row[columns.findIndex(one => one.key === key)] ?? null;

/** @param {Section} section @param {Cell[]} row @returns {Family | null} */
export function familyOf(section, row) {
    const family = FAMILIES[section.key ?? ''];
    const name = cellOf(section, row, 'name') ?? cellOf(section, row, 'lane');
    return family && name ? {family, name: name[0]} : null;
}

/** @param {Section} section @param {Cell[]} row @param {number} index @returns {Node} */
function cellContent(section, row, index) {
    const cell = row[index],
        {key, type} = section.columns[index];
    if (!cell) return element('span', 'faint', '–');
    const [text, value, tone] = cell;
    const stem = key?.replace(/^response_|_(ns|bytes)$/g, '');
    const moment = type === 'moment' ? cell : cellOf(section, row, `${stem}_at_ns`);
    if (moment) {
        const family = familyOf(section, row);
        const isInstance = family && family.family !== 'wait';
        return button(
            text,
            () => goToInstance(isInstance ? family : null, moment[1]),
            'link',
            `Go to ${moment[0]}`,
        );
    }
    const made = element('span', TONES[tone], text);
    if (type === 'text') made.title = text;
    if (type === 'bar') {
        const level = element('span');
        level.style.width = `${Math.min(value, 1) * 100}%`;
        made.append(element('span', 'meter', level));
    }
    return made;
}

/** Those for people, without any that are empty throughout. @param {Section} section */
const shownColumns = ({columns, rows}) =>
    columns
        .map((column, index) => ({...column, index}))
        .filter(({title, index}) => title !== null && rows.some(row => row[index]?.[0]));

/** What the user chose in each table, which outlasts a new document.
 * @type {Map<string | null, {index: number, way: number, limit: number, search: string}>} */
const orders = new Map();
const collator = new Intl.Collator('en', {numeric: true});

/** @param {Section} section @param {string} search */
function narrowed(section, search) {
    const wanted = search.trim().toLowerCase(),
        {rows, columns} = section;
    const isWanted = (/** @type {Cell} */ cell, /** @type {number} */ index) =>
        columns[index].type === 'text' && cell?.[0].toLowerCase().includes(wanted);
    return wanted ? {...section, rows: rows.filter(row => row.some(isWanted))} : section;
}

/** @param {Section} section @param {number} index @param {number} way */
function sortedRows({rows, columns}, index, way) {
    if (!columns[index]) return rows;
    return rows.toSorted(({[index]: a}, {[index]: b}) => {
        if (!a || !b) return Number(!a) - Number(!b);
        return way * (columns[index].type === 'text' ? collator.compare(a[0], b[0]) : a[1] - b[1]);
    });
}

/** @param {Section} section
 * @param {(row: Cell[], made: HTMLTableRowElement) => void} [decorate] */
export function tableView(section, decorate, isSortable = true) {
    const body = element('div'),
        columns = shownColumns(section);
    const order = orders.get(section.key ?? section.title) ?? {
        index: -1,
        way: 1,
        limit: ROWS_AT_FIRST,
        search: '',
    };
    orders.set(section.key ?? section.title, order);
    const isLong = section.rows.length > ROWS_AT_FIRST;

    /** @param {typeof columns[0]} column */
    function header({title, type, index}) {
        const cell = element('th', type, title);
        if (!isSortable) return cell;
        cell.tabIndex = 0;
        if (index === order.index) cell.ariaSort = order.way > 0 ? 'ascending' : 'descending';
        cell.onclick = () => {
            order.way = index === order.index ? -order.way : type === 'text' ? 1 : -1;
            order.index = index;
            draw();
        };
        cell.onkeydown = ({key}) => key === 'Enter' && cell.click();
        return cell;
    }

    /** @param {Cell[]} row */
    function line(row) {
        const tr = element(
            'tr',
            '',
            ...columns.map(({type, index, key}) => {
                const cell = element('td', type, cellContent(section, row, index));
                cell.dataset.key = key ?? '';
                return cell;
            }),
        );
        decorate?.(row, tr);
        return tr;
    }

    function draw() {
        const rows = sortedRows(
                isLong ? narrowed(section, order.search) : section,
                order.index,
                order.way,
            ),
            rest = rows.length - order.limit;
        fill(
            body,
            element(
                'table',
                '',
                element('thead', '', element('tr', '', ...columns.map(header))),
                element('tbody', '', ...rows.slice(0, order.limit).map(line)),
            ),
            rest > 0 &&
                button(
                    `Show more (${formatCount(rest)} left)`,
                    () => {
                        order.limit += MORE_ROWS;
                        draw();
                    },
                    'link more',
                ),
        );
    }

    const search = searchBox('Filter rows');
    search.value = order.search;
    search.oninput = () => {
        order.search = search.value;
        draw();
    };
    draw();
    const made = element('div', 'table', isLong && search, body);
    made.dataset.key = section.key ?? '';
    return made;
}

/** @param {Section} section */
export const isShown = section =>
    section.kind === 'paragraph' || (section.title !== null && shownColumns(section).length > 0);

/** Without its title. @param {Section} section */
export function sectionView(section, isSortable = true) {
    if (section.kind === 'table') return tableView(section, undefined, isSortable);
    if (section.kind === 'paragraph')
        return element(
            section.tone === 4 ? 'pre' : 'p',
            TONES[section.tone] || 'faint',
            section.text,
        );
    return element(
        'div',
        'record',
        ...shownColumns(section).map(({title, index}) =>
            element(
                'span',
                '',
                element('span', 'faint', `${title} `),
                cellContent(section, section.rows[0], index),
            ),
        ),
    );
}

/** Gathers each titled section with the untitled ones that follow it.
 * @param {Section[]} sections */
export function chapters(sections) {
    /** @type {{title: string, sections: Section[]}[]} */
    const found = [];
    for (const section of sections.filter(isShown)) {
        if (section.title || !found.length)
            found.push({title: section.title || 'Summary', sections: []});
        found[found.length - 1].sections.push(section);
    }
    return found;
}
