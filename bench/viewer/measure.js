// measure.js TRACE: prints the figures that bench_viewer.c lists. The browser is already running
// when the clock starts, as a user's is.
import {readFileSync} from 'node:fs';
import {launch, settled, startView} from '../../tests/viewer/browser.js';

const JUMPS = 48,
    PAN_FRAMES = 180;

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
    await new Promise(resolve => setTimeout(resolve, 400));
    const drawn = window.drawn(() => true),
        start = performance.now();
    const sharp = window.drawn(() => document.getElementById('plot').dataset.rough === 'false');
    show({from, to: from + length});
    return Promise.all([drawn, sharp].map(done => done.then(() => performance.now() - start)));
}

/** Runs in the page. It moves by a screen a second, as the keys do. */
async function panAt([share, frames]) {
    const {state} = await import('./state.js'),
        {pan, show} = await import('./navigate.js');
    const {duration} = state.status,
        nextFrame = () => new Promise(requestAnimationFrame);
    show({from: 0, to: duration * share});
    await new Promise(resolve => setTimeout(resolve, 500));
    const start = await nextFrame(),
        works = [];
    let now = start;
    for (let frame = 0; frame < frames; frame++) {
        let before = 0;
        requestAnimationFrame(() => {
            before = performance.now();
        });
        pan(1 / 60);
        now = await nextFrame();
        works.push(performance.now() - before);
    }
    return {
        rate: Math.round((frames * 1000) / (now - start)),
        work: works.sort((a, b) => a - b)[frames / 2],
    };
}

const browser = await launch();
const page = await browser.newPage({viewport: {width: 1440, height: 900}});
await page.addInitScript(installClock);
page.setDefaultTimeout(0);
const start = Date.now();
const view = await startView(process.argv[2]);
try {
    await page.goto(`${view.address}#page=timeline`);
    const pictures = await page.evaluate(() => Promise.all([window.firstDrawn, window.wholeDrawn]));
    await settled(page);
    const jumps = [],
        pans = [];
    for (let index = 0; index < JUMPS; index++)
        jumps.push(await page.evaluate(jump, [index, JUMPS]));
    for (const share of [0.2, 1e-2, 1e-3, 1e-4, 1e-5])
        pans.push(await page.evaluate(panAt, [share, PAN_FRAMES]));
    jumps.sort((a, b) => a[0] - b[0]);
    const [, peak] = readFileSync(`/proc/${view.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/);
    console.log(
        [
            ...pictures.map(time => (time - start) / 1000),
            jumps[JUMPS / 2][0],
            jumps[JUMPS - 1][0],
            Math.max(...jumps.map(([, sharp]) => sharp)),
            Math.min(...pans.map(({rate}) => rate)),
            Math.max(...pans.map(({work}) => work)),
            peak / 1024,
        ].join(' '),
    );
} finally {
    await browser.close();
    await view.stop();
}
