// The self-contained page of `report --html` and `check --html`.
import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import {test} from 'node:test';
import {TOOL, settled} from './browser.js';
import {
    MARKUP,
    assertMarkupIsText,
    assertTableShows,
    colouredShare,
    folder,
    parseTime,
    recordedGame,
    run,
    selectionFact,
    simulated,
    toolJson,
    withPage,
} from './support.js';

const trace = simulated();

test('a failed check has its verdict, tables, plots and the timeline of the miss', () => {
    run(TOOL, ['check', trace, '--html', 'check.html'], 1);
    return withPage(`file://${folder}/check.html`, async page => {
        await settled(page);
        await page.waitForSelector('#overview [data-key=checks] .bad');
        await assertTableShows(page, '#overview [data-key=spans]', toolJson('report', trace).spans);
        await page.waitForSelector('.plots canvas');
        await page.click('text=Show on the timeline');
        assert.equal(
            Math.round(parseTime(await selectionFact(page, 'response'))),
            toolJson('explain', trace).response_ns,
        );
        await page.waitForSelector('#selection .parts');
        await settled(page);
        assert.ok((await colouredShare(page, '#plot')) > 0.01);
    });
});

test('markup stays text, with scripts and without', async () => {
    const game = recordedGame(),
        address = `file://${folder}/game.html`;
    writeFileSync(`${folder}/game.html`, run(TOOL, ['report', game, '--html']));
    assert.ok(!readFileSync(`${folder}/game.html`, 'utf8').includes(MARKUP));
    await withPage(address, page => assertMarkupIsText(page, '#overview'));
    await withPage(address, page => assertMarkupIsText(page, 'body'), {javaScriptEnabled: false});
});

test('a trace that is taken for the name of the page is left alone', () => {
    const before = readFileSync(trace);
    run(TOOL, ['report', '--html', trace, trace], 2);
    assert.deepEqual(readFileSync(trace), before);
});
