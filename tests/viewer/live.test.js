// Following a recording.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {test} from 'node:test';
import {setTimeout as sleep} from 'node:timers/promises';
import {TOOL, settled, startView} from './browser.js';
import {
    GAME,
    addressField,
    assertStatisticsAre,
    colouredShare,
    folder,
    toolJson,
    withPage,
} from './support.js';

const eventsShown = page =>
    page.$eval('#status', status => Number(status.textContent.replace(/\D/g, '')));

async function untilMoreThan(page, count) {
    while ((await eventsShown(page)) <= count) await sleep(100);
}

test('the page follows, pauses, and ends with the figures of the whole file', async () => {
    const trace = `${folder}/live.tks`;
    const recorder = spawn(TOOL, ['record', '-o', trace, '--', GAME, 'on'], {
        stdio: ['pipe', 'ignore', 'ignore'],
    });
    while (!existsSync(trace)) await sleep(20);
    const view = await startView(trace);
    await withPage(view.address, async page => {
        await page.waitForSelector('#follow:text-is("Pause")');
        await untilMoreThan(page, 2000);
        await page.waitForSelector('#plot[aria-busy=false]');
        assert.ok((await colouredShare(page, '#plot')) > 0.002);

        await page.click('#follow');
        const paused = await addressField(page, 'view');
        await untilMoreThan(page, (await eventsShown(page)) + 1000);
        assert.equal(await addressField(page, 'view'), paused);
        await page.click('#follow:text-is("Follow")');
        assert.equal(await addressField(page, 'view'), null);

        recorder.stdin.end();
        await once(recorder, 'close');
        await settled(page);
        assert.ok(await page.isHidden('#follow'));
        await assertStatisticsAre(page, toolJson('report', trace));
    }).finally(() => {
        recorder.stdin.end();
        return view.stop();
    });
});
