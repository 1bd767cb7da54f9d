// Traces from each kind of source open, draw, and show the command line's figures.
import assert from 'node:assert/strict';
import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import {BUILD, TOOL, settled} from './browser.js';
import {
    assertMarkupIsText,
    assertShows,
    assertStatisticsAre,
    colouredShare,
    folder,
    openTab,
    parseTime,
    qemuWords,
    recordedGame,
    run,
    selectionFact,
    simulated,
    toolJson,
    withView,
} from './support.js';

const CORPUS = fileURLToPath(new URL('../../../shared/corpus', import.meta.url));

async function assertOpens(page, words) {
    const report = toolJson('report', ...words);
    const [duration, events] = await page.locator('.tiles b').allTextContents();
    assertShows(duration, 'duration_ns', report.duration_ns);
    assertShows(events, 'count', report.events);
    const {value: format} = report.facts.find(({name}) => name === 'format');
    assert.ok((await page.textContent('#overview')).includes(`format: ${format}`));
    await page.click('[data-key=worst] tbody td');
    await page.waitForSelector('#selection .facts');
    await settled(page);
    assert.ok((await colouredShare(page, '#plot')) > 0.002);
    await assertStatisticsAre(page, report);
    return report;
}

const opens = (...words) => withView(words, page => assertOpens(page, words));

test('a RAM image from firmware', () => {
    const elf = `${BUILD}/firmware/demo.elf`;
    run('qemu-system-arm', qemuWords(elf, 'null'));
    return opens(`${folder}/demo.bin`, '--elf', elf);
});

test('a Linux program', () => {
    run(TOOL, ['demo', '-o', 'demo.tks']);
    return opens(`${folder}/demo.tks`);
});

test('a lossy trace that was cut short', () => {
    const whole = readFileSync(simulated('--lose'));
    writeFileSync(`${folder}/cut.tks`, whole.subarray(0, whole.length * 0.7));
    return withView([`${folder}/cut.tks`], async page => {
        await page.waitForSelector('#overview >> text=the file was cut short');
        await page.waitForSelector('#overview [data-key=loss]');
        await assertOpens(page, [`${folder}/cut.tks`]);
    });
});

test('frames, with markup in every name', () => {
    const trace = recordedGame();
    return withView([trace], async page => {
        await assertMarkupIsText(page, '#overview');
        await page.waitForSelector('#overview [data-key=logs] >> text=slow frame 40');
        const {frames} = await assertOpens(page, [trace]);
        await openTab(page, 'selection');
        assert.equal(Math.round(parseTime(await selectionFact(page, 'duration'))), frames.max_ns);
        await assertMarkupIsText(page, '#selection');
        await assertMarkupIsText(page, '#scroller');
        await page.keyboard.press('/');
        await page.keyboard.type('slow frame');
        await page.waitForSelector('#events :text-is("1 event")');
        await assertMarkupIsText(page, '#events');
        await openTab(page, 'flame');
        await page.hover('#flame canvas', {position: {x: 20, y: 3.5 * 18}});
        await assertMarkupIsText(page, '#tooltip');
    });
});

test('times past 2^53 ns stay exact', () => {
    writeFileSync(
        `${folder}/late.json`,
        `[
        {"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": 1700000000000000.001, "dur": 0.007},
        {"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": 1700000000000000.013, "dur": 0.101}]`,
    );
    return withView([`${folder}/late.json`], async page => {
        await page.click('text=Show on the timeline');
        assert.equal(await selectionFact(page, 'began'), '1700000000.000000013 s');
        assert.equal(await selectionFact(page, 'duration'), '101 ns');
    });
});

test('a trace with no events', () => {
    writeFileSync(`${folder}/empty.json`, '{"traceEvents": []}');
    return withView([`${folder}/empty.json`], async page => {
        assert.equal((await page.locator('.tiles b').allTextContents())[1], '0');
        for (const tab of ['selection', 'statistics', 'flame', 'events']) await openTab(page, tab);
        await page.waitForSelector('#events :text-is("0 events")');
    });
});

for (const name of [
    'systemview/f446-notify.svdat',
    'btf/freertos-synthetic-128cores.btf.gz',
    'chrome-json/chrome30-flow.json',
])
    test(name, {skip: !existsSync(CORPUS) && 'no corpus'}, () => opens(`${CORPUS}/${name}`));
