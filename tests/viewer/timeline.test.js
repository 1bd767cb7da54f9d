// Using the timeline, on a simulated schedule with misses.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {settled} from './browser.js';
import {
    addressField,
    changedField,
    assertShows,
    assertStatisticsAre,
    openTab,
    parseTime,
    selectionFact,
    shownRows,
    simulated,
    toolJson,
    withView,
} from './support.js';

const trace = simulated();
const report = toolJson('report', trace);
const misses = report.jobs.reduce((sum, job) => sum + job.misses, 0);
const interval = text => text.split('_').map(Number);
const lengthOf = text => interval(text)[1] - interval(text)[0];

async function opensOnTheWorstMiss(page) {
    assert.ok(misses > 1);
    assert.equal(await page.textContent('h1'), `${misses} deadlines missed`);
    await page.click('text=Show on the timeline');
    const account = toolJson('explain', trace);
    assert.equal(Math.round(parseTime(await selectionFact(page, 'response'))), account.response_ns);
    assert.equal(Math.round(parseTime(await selectionFact(page, 'released'))), account.release_ns);
    await page.waitForSelector('#selection .parts');
    const titles = await page.$eval('#selection .parts', bar =>
        [...bar.children].map(one => one.title),
    );
    for (const {kind, by, ns} of account.parts) {
        const name = `${kind}${by ? `: ${by}` : ''}, `;
        const times = titles
            .filter(title => title.startsWith(name))
            .map(title => title.slice(name.length));
        assert.ok(
            times.some(time => Math.abs(parseTime(time) - ns) <= ns / 199),
            name,
        );
    }
    assert.equal(await page.locator('#selection .parts').count(), 2);
}

async function stepsThroughEveryMiss(page) {
    await page.keyboard.press('Escape');
    await page.keyboard.press('0');
    for (let seen = 0; seen < misses; seen++) {
        await changedField(page, 'selection', () => page.keyboard.press('m'));
        assert.ok(parseTime(await selectionFact(page, 'response')) > 900e3);
    }
    await page.keyboard.press('m');
    await page.waitForSelector('text=There is no later miss.');
    await changedField(page, 'selection', () => page.keyboard.press('Shift+N'));
}

async function zoomsAndPans(page) {
    let view = await addressField(page, 'view');
    const moved = async act => {
        const before = view;
        view = await changedField(page, 'view', act);
        return {
            ratio: lengthOf(view) / lengthOf(before),
            step: interval(view)[0] - interval(before)[0],
        };
    };
    await page.mouse.move(800, 300);
    assert.ok((await moved(() => page.mouse.wheel(0, 400))).ratio > 2);
    assert.ok((await moved(() => page.keyboard.press('w'))).ratio < 1);
    assert.ok((await moved(() => page.keyboard.press('d'))).step > 0);
    const dragged = await moved(() => drag(page, [800, 300], [1000, 300]));
    const {width} = await page.locator('#plot').boundingBox();
    assert.ok(Math.abs(dragged.step / lengthOf(view) + 200 / width) < 0.001);
}

async function drag(page, from, to) {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, {steps: 3});
    await page.mouse.up();
}

async function clickInACrowdFindsTheMiss(page) {
    await page.keyboard.press('Escape');
    await page.keyboard.press('0');
    await settled(page);
    const {release_ns: release, job} = toolJson('explain', trace);
    const plot = await page.locator('#plot').boundingBox();
    const caption = await page.locator(`.lane .row:has-text("job ${job}")`).boundingBox();
    const share = ((release - report.start_ns) / report.duration_ns + 0.01) / 1.02;
    await page.mouse.click(plot.x + share * plot.width, caption.y + caption.height / 2);
    assert.equal(Math.round(parseTime(await selectionFact(page, 'released'))), release);
}

async function rangeHasItsOwnFigures(page) {
    const {y} = await page.locator('#ruler').boundingBox();
    await drag(page, [500, y + 10], [900, y + 10]);
    const [from, to] = interval(await addressField(page, 'range')).map(
        time => time + report.start_ns,
    );
    const part = toolJson('report', trace, '--since', `${from}ns`, '--until', `${to}ns`);
    assert.ok(part.events < report.events / 2);
    await assertStatisticsAre(page, part);
    await page.click('#scope >> text=Clear');
}

async function sortsAndGoesToAnOutlier(page) {
    await page.click('#statistics .menu >> text=Spans');
    await page.click('#statistics th:text-is("max")');
    const [longest] = [...report.spans].sort((a, b) => b.max_ns - a.max_ns);
    const [row] = await shownRows(page, '#statistics .table');
    assert.equal(row.name, longest.name);
    assertShows(row.max_ns, 'max_ns', longest.max_ns);
    await page.click('#statistics tbody td');
    await page.waitForSelector(
        `#statistics .charts :text("${longest.count.toLocaleString('en-US')} instances")`,
    );
    const histogram = page.locator('#statistics [aria-label=Histogram]');
    const {width} = await histogram.boundingBox();
    const click = () => histogram.click({position: {x: width - 4, y: 30}});
    const [, begin, end] = interval(await changedField(page, 'selection', click));
    assert.deepEqual([begin + report.start_ns, end - begin], [longest.max_at_ns, longest.max_ns]);
    await openTab(page, 'selection');
    assert.match(await selectionFact(page, 'source'), new RegExp(`^${longest.file}:\\d+$`));
}

async function searchesLogs(page) {
    const logs = toolJson('dump', trace, '--kind', 'log').events;
    const {text} = logs[logs.length - 3];
    const words = text.toLowerCase().split(' ');
    const wanted = logs.filter(log =>
        words.every(word =>
            `${log.text} ${log.context} ${log.lane} log info`.toLowerCase().includes(word),
        ),
    );
    await page.keyboard.press('/');
    await page.keyboard.type(text.toUpperCase());
    await page.check('text=Logs only');
    await page.waitForSelector(`#events :text-matches("^${wanted.length} events?$")`);
    const times = await page.$$eval('#events tbody td:first-child', all =>
        all.map(one => one.textContent),
    );
    assert.deepEqual(
        times.map(time => Math.round(parseTime(time))),
        wanted.map(log => log.time_ns),
    );
}

async function addressKeepsTheView(page) {
    for (const [name, action] of [
        ['task2', 'pin'],
        ['uart0', 'hide'],
    ]) {
        const lane = page.locator(`.lane:has(.spread:text-is("${name}"))`);
        await lane.hover();
        await lane.locator(`button:text-is("${action}")`).click();
    }
    await openTab(page, 'selection');
    await page.click('#theme');
    await addressField(page, 'theme');
    const facts = await page.textContent('#selection .facts'),
        address = page.url();
    await page.reload();
    await settled(page);
    assert.match(await page.textContent('#pinned'), /^task2/);
    assert.doesNotMatch(await page.textContent('#scroller'), /uart0|task2/);
    assert.equal(await page.getAttribute('html', 'data-theme'), 'dark');
    assert.equal(await page.textContent('#selection .facts'), facts);
    assert.equal(page.url(), address);
    await page.keyboard.press('?');
    await page.waitForSelector('dialog[open] >> text=Next miss');
}

test('the timeline', context =>
    withView([trace], async page => {
        const showsTheReport = () => assertStatisticsAre(page, report);
        for (const step of [
            opensOnTheWorstMiss,
            stepsThroughEveryMiss,
            zoomsAndPans,
            clickInACrowdFindsTheMiss,
            showsTheReport,
            rangeHasItsOwnFigures,
            sortsAndGoesToAnOutlier,
            searchesLogs,
            addressKeepsTheView,
        ])
            await context.test(step.name, () => step(page));
    }));
