// Starts the page, and runs the controls around the views.
import {startAddress} from './address.js';
import {startCorner} from './corner.js';
import {byId, fill, notify} from './dom.js';
import {startDrawer} from './drawer.js';
import {startFollowing, toggleFollowing} from './follow.js';
import {counted} from './format.js';
import {showHelp} from './help.js';
import {startKeys} from './keys.js';
import {tracksOfKind} from './names.js';
import {startOverview} from './overview.js';
import {Track} from './pieces.js';
import {startPointer} from './pointer.js';
import {startRuler} from './ruler.js';
import {state, update, watch} from './state.js';
import {stepMiss, stepStretch} from './steps.js';
import {startStrip} from './strip.js';
import {switchTheme} from './theme.js';
import {Timeline} from './timeline.js';

function showStatus() {
    const {title, live, done, percent, events} = state.status;
    document.title = `${title} – tickscope`;
    fill(byId('title'), title);
    fill(
        byId('status'),
        live ? `Recording: ${counted(events, 'event')}` : !done && `Reading: ${percent}%`,
    );
    byId('follow').hidden = !live;
    const action = state.follows ? 'Pause' : 'Follow';
    if (byId('follow').textContent !== action) fill(byId('follow'), action);
    byId('misses').hidden = !state.status.misses;
    document.body.ariaBusy = String(!done || state.awaitsReport);
}

function startBar() {
    for (const tab of byId('pages').querySelectorAll('button')) {
        const page = tab.dataset.page ?? '';
        tab.onclick = () => update({page});
        watch(['page'], () => {
            tab.ariaCurrent = String(page === state.page);
            byId(page).hidden = page !== state.page;
        });
    }
    byId('follow').onclick = toggleFollowing;
    byId('previous-miss').onclick = () => stepMiss(true);
    byId('next-miss').onclick = () => stepMiss(false);
    byId('previous-stretch').onclick = () => stepStretch(true);
    byId('next-stretch').onclick = () => stepStretch(false);
    watch(['layout'], () => {
        byId('stretches').hidden = !tracksOfKind(Track.gap).length;
    });
    byId('theme').onclick = switchTheme;
    byId('help').onclick = showHelp;
    watch(['status', 'follows', 'awaitsReport'], showStatus);
}

addEventListener('unhandledrejection', ({reason}) => notify(String(reason?.message ?? reason)));
document.getElementById('plain')?.remove();
startAddress();
if (state.status.live && location.hash.length <= 1) update({page: 'timeline'});
startFollowing();
startBar();
startCorner();
startDrawer();
startOverview();
startPointer(new Timeline());
startRuler();
startStrip();
startKeys();
