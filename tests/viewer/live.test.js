// Following a recording.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {test} from 'node:test';
import {setTimeout as sleep} from 'node:timers/promises';
import {BUILD, TOOL, settled, startView} from './browser.js';
import {
    GAME,
    addressField,
    assertStatisticsAre,
    colouredShare,
    folder,
    qemuWords,
    selectionFact,
    toolJson,
    withPage,
} from './support.js';

const eventsShown = page =>
    page.$eval('#status', status => Number(status.textContent.replace(/\D/g, '')));

async function untilMoreThan(page, count) {
    while ((await eventsShown(page)) <= count) await sleep(100);
}

/** A live plot's aria-busy will not do: it lags the news by a frame, and news may never rest. */
async function untilDrawnOn(page) {
    for (let tries = 0; (await colouredShare(page, '#plot')) <= 0.002; tries++) {
        assert.ok(tries < 2000, 'the timeline stays empty');
        await sleep(50);
    }
}

/** `end` makes the recorder finish; it is called again if the test fails. */
async function assertFollows(trace, recorder, end, meanwhile = () => {}) {
    const closed = once(recorder, 'close');
    while (!existsSync(trace)) await sleep(20);
    const view = await startView(trace);
    await withPage(view.address, async page => {
        await page.waitForSelector('#follow:text-is("Pause")');
        await untilMoreThan(page, 2000);
        await untilDrawnOn(page);

        await page.click('#follow');
        const paused = await addressField(page, 'view');
        await untilMoreThan(page, (await eventsShown(page)) + 1000);
        assert.equal(await addressField(page, 'view'), paused);
        await untilDrawnOn(page);
        await meanwhile(page);
        await page.click('#follow:text-is("Follow")');
        assert.equal(await addressField(page, 'view'), null);

        end();
        assert.deepEqual(await closed, [0, null]);
        await settled(page);
        assert.ok(await page.isHidden('#follow'));
        await assertStatisticsAre(page, toolJson('report', trace));
    }).finally(() => {
        end();
        return view.stop();
    });
}

test('the page follows `record`, pauses, and ends with the figures of the whole file', () => {
    const trace = `${folder}/recorded.tks`;
    const recorder = spawn(TOOL, ['record', '-o', trace, '--', GAME, 'on'], {
        stdio: ['pipe', 'ignore', 'ignore'],
    });
    return assertFollows(trace, recorder, () => recorder.stdin.end());
});

async function assertHeapIsDrawn(page) {
    const lane = await page.locator('.lane:has(.spread:text-is("heap"))').boundingBox();
    await page.mouse.click(700, lane.y + lane.height / 2);
    assert.match(await selectionFact(page, 'value'), /\d (B|KiB)$/);
    await page.waitForSelector('#selection [aria-label=Histogram]');
}

test('likewise for `capture`, from firmware with a heap', () => {
    const trace = `${folder}/captured.tks`;
    const device = spawn(
        'qemu-system-arm',
        qemuWords(`${BUILD}/firmware/viewer-device.elf`, 'stdio'),
        {
            stdio: ['pipe', 'pipe', 'ignore'],
        },
    );
    const capture = spawn(TOOL, ['capture', '-', '-o', trace], {
        stdio: ['pipe', 'ignore', 'ignore'],
    });
    device.stdout.pipe(capture.stdin);
    return assertFollows(trace, capture, () => device.kill(), assertHeapIsDrawn);
});
