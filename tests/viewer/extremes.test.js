// The page stays usable on traces that are extreme in one way each.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {BUILD, settled} from './browser.js';
import {
    changedField,
    colouredShare,
    folder,
    openTab,
    run,
    shownRows,
    toolJson,
    withView,
} from './support.js';

function shaped(shape, width, events) {
    const path = `${folder}/${shape}.tks`;
    run(`${BUILD}/tests/sim/simulate`, [
        '--shape',
        shape,
        '--width',
        width,
        '--events',
        events,
        path,
    ]);
    return path;
}

const lanesShown = page => page.locator('#scroller .lane .spread').allTextContents();

test('of thousands of threads, the empty ones can be hidden', () =>
    withView([shaped('threads', 5000, 100000)], async page => {
        await page.click('text=Show on the timeline');
        const thread = await page.textContent('#selection .facts dt:text-is("in") + dd');
        await settled(page);
        assert.ok((await lanesShown(page)).includes(thread));
        assert.ok((await lanesShown(page)).length < 200);
        await page.click('text=Hide empty');
        await page.waitForSelector('text=Show empty');
        const busy = await lanesShown(page);
        assert.ok(busy.includes(thread) && busy.length < 6, String(busy));
    }));

test('a table of thousands of names can be filtered', () =>
    withView([shaped('names', 3000, 60000)], async page => {
        await openTab(page, 'statistics');
        await page.fill('#statistics [aria-label="Filter rows"]', 'WORK2999');
        const rows = await shownRows(page, '#statistics .table[data-key=spans]');
        assert.deepEqual(
            rows.map(({name}) => name),
            ['work2999'],
        );
    }));

test('the deepest of a thousand levels can be reached', () =>
    withView([shaped('nesting', 1000, 2000)], async page => {
        await openTab(page, 'flame');
        await page.waitForFunction(
            () => document.querySelector('#flame canvas')?.clientHeight > 380 * 18,
        );
        for (let clicks = 0; clicks < 2; clicks++) {
            const {height} = await page.locator('#flame canvas').boundingBox();
            await page.click('#flame canvas', {position: {x: 2, y: height - 5}});
            await settled(page);
        }
        const {height} = await page.locator('#flame canvas').boundingBox();
        // Two rows stand above the spans, and each click went 380 further down.
        assert.equal(height / 18, 1002 - 2 * 380);
        await page.click('text=988 deeper levels');
        await page.$eval('#scroller', scroller => scroller.scrollBy(0, 1e6));
        await settled(page);
        assert.ok((await colouredShare(page, '#plot')) > 0.002);
        await page.click('text=fewer levels');
    }));

test('the event list goes through every event of one time', () =>
    withView([shaped('stuck', 1000000, 100000)], async page => {
        const times = await page.evaluate(async () => {
            const all = [];
            for (let next = {}; next;) {
                const query = new URLSearchParams({limit: 4999, ...next});
                const answer = await (await fetch(`api/events?${query}`)).json();
                all.push(...answer.rows.map(([time]) => time));
                ({next} = answer);
            }
            return all;
        });
        assert.deepEqual(times, Array(100000).fill(0));
    }));

test('a key steps through the stretches between gaps', () => {
    const trace = shaped('gaps', 3, 200);
    const losses = toolJson('dump', trace, '--kind', 'lost').events;
    const start = toolJson('report', trace).start_ns;
    return withView([trace], async page => {
        for (const loss of losses.slice(0, 3)) {
            const view = await changedField(page, 'view', () => page.keyboard.press('g'));
            const [from, to] = view.split('_').map(Number);
            assert.ok(Math.abs(to - (loss.time_ns - start)) < (to - from) / 20, view);
        }
    });
});
