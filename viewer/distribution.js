// A pane that shows the charts of one family after another.
import {charts} from './charts.js';
import {clipped, element, fill, placeholder} from './dom.js';
import {latestOnly, source} from './source.js';
import {wholeTrace} from './state.js';

export function distributionPane(className = 'pane charts stack tight') {
    const pane = element('div', className);
    /** @type {{asked: string, series: Promise<Series | null>} | null} */
    let last = null;
    const show = latestOnly(async (isLatest, /** @type {Family} */ {family, name},
        /** @type {Interval | null} */ range) => {
        const query = {family, name, ...range}, shown = range ?? wholeTrace();
        const asked = JSON.stringify([query, shown]);
        const title = element('h2', 'line', clipped(name ?? ''));
        if (last?.asked !== asked) {
            last = {asked, series: source.ask('series', query)};
            if (pane.firstChild?.textContent !== name) fill(pane, title, placeholder('Reading…'));
        }
        const series = await last.series;
        if (!isLatest()) return;
        fill(pane, title, ...series ? charts(series, shown)
            : [placeholder('This report has no plot of it; `tickscope view` has.')]);
    });
    return {pane, show};
}
