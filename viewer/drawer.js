// The drawer under the timeline: its tabs, its height, and what its figures are for.
import {button, byId, fill, onDrag} from './dom.js';
import {startEvents} from './events.js';
import {startFlame} from './flame.js';
import {clamp, formatExactly} from './format.js';
import {formatMoment} from './names.js';
import {lengthOf, show} from './navigate.js';
import {startSelection} from './selection.js';
import {source} from './source.js';
import {state, update, watch} from './state.js';
import {startStatistics} from './statistics.js';

function showScope() {
    const {range} = state;
    if (!range) {
        fill(byId('scope'), source.isServer && 'Whole trace. Drag on the ruler to choose a range.');
        return;
    }
    fill(
        byId('scope'),
        `${formatExactly(lengthOf(range))} from ${formatMoment(range.from)}`,
        button('Zoom', () => show(range), 'link'),
        button('Clear', () => update({range: null}), 'link'),
    );
}

export function startDrawer() {
    const drawer = byId('drawer'),
        tabs = [...byId('tabs').querySelectorAll('button')];
    for (const tab of tabs) {
        tab.onclick = () => update({tab: tab.dataset.tab});
        tab.hidden = tab.dataset.tab === 'events' && !source.isServer;
    }
    byId('drawer-toggle').onclick = () => update({tab: state.tab ? '' : 'selection'});
    watch(['tab'], () => {
        drawer.classList.toggle('closed', !state.tab);
        fill(byId('drawer-toggle'), state.tab ? 'Hide' : 'Show');
        for (const tab of tabs) {
            tab.ariaCurrent = String(tab.dataset.tab === state.tab);
            byId(tab.dataset.tab ?? '').hidden = tab.dataset.tab !== state.tab;
        }
    });
    watch(['range'], showScope);
    onDrag(byId('drawer-bar'), down =>
        down.target instanceof HTMLButtonElement
            ? null
            : {
                  move({y}) {
                      const height = clamp(innerHeight - y + down.offsetY, 100, innerHeight - 180);
                      drawer.style.height = `${height}px`;
                      update({tab: state.tab || 'selection'});
                  },
              },
    );
    startSelection();
    startStatistics();
    startFlame();
    startEvents();
}
