// The panel of the report's tables, for the whole trace or the measured range.
import {distributionPane} from './distribution.js';
import {button, byId, clipped, element, fill, placeholder} from './dom.js';
import {formatCount} from './format.js';
import {latestOnly, settle, source} from './source.js';
import {rangeQuery, state, watchInTab} from './state.js';
import {chapters, sectionView, tableView, familyOf} from './tables.js';

const FAVOURITES = ['jobs', 'spans', 'contexts'];

const menu = element('div', 'pane menu'),
    tables = element('div', 'pane wide flush stack');
const distribution = distributionPane();
let chosenTitle = '';
/** @type {Family | null} */
let chosenFamily = null;

/** @param {Family | null} family */
function choose(family) {
    chosenFamily = family;
    distribution.pane.hidden = !family;
    if (family) distribution.show(family);
}

/** @param {Section} section */
function choosableTable(section) {
    return tableView(section, (row, line) => {
        const family = familyOf(section, row);
        if (!family) return;
        line.className = 'choosable';
        line.classList.toggle('chosen', family.name === chosenFamily?.name);
        line.onclick = () => {
            tables.querySelector('.chosen')?.classList.remove('chosen');
            line.classList.add('chosen');
            choose(family);
        };
    });
}

/** @param {Section[]} sections */
function showTables(sections) {
    const all = chapters(sections);
    const chapter =
        all.find(({title}) => title === chosenTitle) ??
        FAVOURITES.flatMap(key => all.filter(one => one.sections[0].key === key))[0] ??
        all[0];
    const {scrollTop} = tables;
    fill(
        menu,
        ...all.map(({title, sections: [first]}) => {
            const made = button('', () => {
                chosenTitle = title;
                chosenFamily = null;
                tables.scrollTop = 0;
                showTables(sections);
            });
            made.ariaCurrent = String(title === chapter.title);
            const count = first.kind === 'table' ? formatCount(first.rows.length) : '';
            return fill(made, clipped(title), element('span', 'faint', count));
        }),
    );
    if (!chapter) {
        fill(tables, placeholder('Reading…'));
        return;
    }
    const [first] = chapter.sections;
    choose(chosenFamily ?? (first.rows.length ? familyOf(first, first.rows[0]) : null));
    fill(
        tables,
        ...chapter.sections.map(section =>
            section.kind === 'table' ? choosableTable(section) : sectionView(section),
        ),
    );
    tables.scrollTop = scrollTop;
}

const refresh = latestOnly(async signal => {
    if (!state.range || !source.isServer) {
        showTables(state.report.sections);
        return;
    }
    fill(tables, placeholder('Reading…'));
    await settle(signal);
    showTables((await source.ask('statistics', rangeQuery(), signal)) ?? []);
});

export function startStatistics() {
    fill(byId('statistics'), menu, tables, distribution.pane);
    watchInTab('statistics', ['range', 'theme'], refresh);
    watchInTab('statistics', ['report'], () => (state.range && source.isServer) || refresh());
}
