// A pane that shows the charts of one family after another.
import {charts} from './charts.js';
import {clipped, element, fill, placeholder} from './dom.js';
import {latestOnly, source} from './source.js';
import {state, wholeTrace} from './state.js';

export function distributionPane(className = 'pane charts stack tight') {
    const pane = element('div', className);
    const load = latestOnly(
        async (
            signal,
            /** @type {Family} */ {family, name},
            /** @type {Interval | null} */ range,
        ) => {
            const title = element('h2', 'line', clipped(name ?? '')),
                shown = range ?? wholeTrace();
            fill(pane, title, placeholder('Reading…'));
            await new Promise(requestAnimationFrame);
            const series = await source.ask('series', {family, name, ...range}, signal);
            fill(
                pane,
                title,
                ...(series
                    ? charts(series, shown)
                    : [placeholder('This report has no plot of it; tickscope view has.')]),
            );
        },
    );
    let asked = '';
    /** @param {Family} family */
    async function show({family, name}) {
        const range = source.isServer ? state.range : null,
            before = asked;
        asked = JSON.stringify([family, name, range, state.isDone, state.theme]);
        if (asked !== before) await load({family, name}, range);
    }
    return {pane, show};
}
