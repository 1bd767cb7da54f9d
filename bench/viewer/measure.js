// measure.js TRACE zoom|pan|race: prints the figures that bench_viewer.c lists for that part. The
// browser is already running when the clock starts, as a user's is.
import {readFileSync} from 'node:fs';
import {launch, settled, startView} from '../../tests/viewer/browser.js';

const JUMPS = 48,
    PAN_MS = 2500;

/** Runs in the page. Resolves when the timeline has been drawn with nothing missing. */
function installClock() {
    window.drawn = isReady =>
        new Promise(resolve => {
            const observer = new MutationObserver(changes => {
                if (
                    !changes.some(
                        ({target}) => target.id === 'plot' && target.ariaBusy === 'false',
                    ) ||
                    !isReady()
                )
                    return;
                observer.disconnect();
                resolve(Date.now());
            });
            observer.observe(document, {subtree: true, attributeFilter: ['aria-busy']});
        });
    const percent = () => document.getElementById('status').textContent;
    window.firstDrawn = window.drawn(() => percent() !== 'Reading: 0%');
    window.wholeDrawn = window.drawn(() => !percent() || percent() === 'Reading: 100%');
}

/** Runs in the page. Lengths go from 10 us to the whole trace, each at a place not seen before. */
async function jump([index, count]) {
    const {state} = await import('./state.js'),
        {show} = await import('./navigate.js');
    const {duration} = state.status,
        length = 1e4 * (duration / 1e4) ** (((index * 29) % count) / (count - 1));
    const from = ((index * 0.618034) % 1) * (duration - length);
    await new Promise(resolve => setTimeout(resolve, 250));
    const drawn = window.drawn(() => true),
        start = performance.now();
    const sharp = window.drawn(() => document.getElementById('plot').dataset.rough === 'false');
    show({from, to: from + length});
    return Promise.all([drawn, sharp].map(done => done.then(() => performance.now() - start)));
}

/** Runs in the page, and gives frames a second. It moves by a screen a second, as the keys do. A
 * frame with anything missing does not count. */
async function panAt([share, ms]) {
    const {state} = await import('./state.js'),
        {pan, show} = await import('./navigate.js');
    const plot = document.getElementById('plot'),
        nextFrame = () => new Promise(requestAnimationFrame);
    show({from: 0, to: state.status.duration * share});
    await new Promise(resolve => setTimeout(resolve, 500));
    const start = await nextFrame();
    let frames = 0,
        now = start;
    for (let before = start - 1; now < start + ms; frames += plot.ariaBusy === 'false') {
        pan((now - before) / 1000);
        [before, now] = [now, await nextFrame()];
    }
    return (frames * 1000) / (now - start);
}

async function measureZoom(page, view, start) {
    const pictures = await page.evaluate(() => Promise.all([window.firstDrawn, window.wholeDrawn]));
    await settled(page);
    const jumps = [];
    for (let index = 0; index < JUMPS; index++)
        jumps.push(await page.evaluate(jump, [index, JUMPS]));
    jumps.sort((a, b) => a[0] - b[0]);
    const [, peak] = readFileSync(`/proc/${view.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/);
    return [
        ...pictures.map(time => (time - start) / 1000),
        jumps[JUMPS / 2][0],
        jumps[JUMPS - 1][0],
        Math.max(...jumps.map(([, sharp]) => sharp)),
        peak / 1024,
    ];
}

async function measurePan(page) {
    await settled(page);
    const pans = [];
    for (const share of [0.2, 1e-2, 1e-3, 1e-4, 1e-5])
        pans.push(await page.evaluate(panAt, [share, PAN_MS]));
    return [Math.min(...pans)];
}

const [trace, part] = process.argv.slice(2);
// Held to the display's rate, panning shows dropped frames but no margin. A race lifts that limit.
const browser = await launch(...(part === 'race' ? ['--disable-frame-rate-limit'] : []));
const page = await browser.newPage({viewport: {width: 1440, height: 900}});
// Playwright has the page keep a copy of every answer, as a user's does not, and has no public way
// to stop that.
await page._connection.toImpl(page).delegate._mainFrameSession._client.send('Network.disable');
await page.addInitScript(installClock);
page.setDefaultTimeout(0);
const start = Date.now();
const view = await startView(trace);
try {
    await page.goto(`${view.address}#page=timeline`);
    console.log((await (part === 'zoom' ? measureZoom : measurePan)(page, view, start)).join(' '));
} finally {
    await browser.close();
    await view.stop();
}
