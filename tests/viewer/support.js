// What the browser tests share: traces, one browser, and ways to read the page.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {BUILD, TOOL, launch, openPage, settled, startView} from './browser.js';

export const GAME = `${BUILD}/tests/viewer/viewer_game`;
export const MARKUP = '<img src=x onerror=alert(1)></script></pre><b>';

export const folder = mkdtempSync(`${tmpdir()}/tickscope-test-`);
process.on('exit', () => rmSync(folder, {recursive: true}));

export function run(program, words, status = 0) {
    const result = spawnSync(program, words, {cwd: folder, encoding: 'utf8', maxBuffer: 1 << 28});
    assert.equal(result.status, status, result.stderr);
    return result.stdout;
}

export const toolJson = (...words) => JSON.parse(run(TOOL, [...words, '--json']));

/** Three tasks on one core, with a few misses and several leaves. */
export function simulated(...more) {
    const path = `${folder}/simulated${more.join('')}.tks`;
    run(`${BUILD}/tests/sim/simulate`, [
        '--seed',
        '3',
        '--cores',
        '1',
        '--load',
        '58',
        '--events',
        '150000',
        ...more,
        path,
    ]);
    return path;
}

export const qemuWords = (elf, serial) => [
    ...'-M mps2-an385 -display none -monitor none -semihosting -icount shift=5,sleep=off'.split(
        ' ',
    ),
    ...['-serial', serial, '-kernel', elf],
];

export function recordedGame() {
    run(TOOL, ['record', '-o', 'game.tks', '--', GAME]);
    return `${folder}/game.tks`;
}

/** Fails if the page had an error, or asked anything of another address. */
export async function withPage(address, use, options = {}) {
    const browser = await launch();
    try {
        const page = await openPage(browser, address, options);
        await use(page);
        assert.deepEqual(page.faults, []);
    } finally {
        await browser.close();
    }
}

export async function withView(words, use) {
    const view = await startView(...words);
    await withPage(view.address, async page => {
        await settled(page);
        await use(page);
    }).finally(view.stop);
}

/** What the address says of the view. Timers fire in order, so the page's own has written it. */
export const addressField = (page, name) =>
    page.evaluate(async field => {
        await new Promise(resolve => setTimeout(resolve, 250));
        return new URLSearchParams(location.hash.slice(1)).get(field);
    }, name);

/** Does something, and waits for it to change the field. */
export async function changedField(page, name, act) {
    const before = await addressField(page, name);
    await act();
    await page.waitForFunction(
        ([field, old]) => new URLSearchParams(location.hash.slice(1)).get(field) !== old,
        [name, before],
    );
    return addressField(page, name);
}

/** The rows of a table, each as its cells' texts by the keys of their columns. */
export async function shownRows(page, selector) {
    await page.waitForSelector(`${selector} tbody tr`);
    return page.$$eval(`${selector} tbody tr`, rows =>
        rows.map(row =>
            Object.fromEntries([...row.cells].map(cell => [cell.dataset.key, cell.textContent])),
        ),
    );
}

export const selectionFact = (page, term) =>
    page.textContent(`#selection .facts dt:text-is("${term}") + dd`);

const UNITS = {ns: 1, us: 1e3, ms: 1e6, s: 1e9};

export function parseTime(text) {
    const [amount, unit] = text.split(' ');
    return Number(amount) * UNITS[unit];
}

/** A time is shown to three digits, and a count in full. */
export function assertShows(text, key, figure) {
    if (figure === null) assert.equal(text, '–');
    else if (text === '-') assert.equal(figure, 0);
    else if (key.endsWith('_ns'))
        assert.ok(
            Math.abs(parseTime(text) - figure) <= Math.abs(figure) / 199,
            `${text}, ${figure}`,
        );
    else if (key === 'count' || key === 'runs') assert.equal(text, figure.toLocaleString('en-US'));
    else if (key === 'name') assert.equal(text, figure);
}

export async function assertTableShows(page, selector, figures) {
    const rows = await shownRows(page, selector);
    assert.equal(rows.length, Math.min(figures.length, 50));
    rows.forEach((row, index) =>
        Object.entries(row)
            .filter(([key]) => key)
            .forEach(([key, text]) => assertShows(text, key, figures[index][key])),
    );
}

export async function openTab(page, tab) {
    await page.click('[data-page=timeline]');
    await page.click(`[data-tab=${tab}]`);
}

/** Goes through the statistics panel, and compares each table with the command line's. */
export async function assertStatisticsAre(page, report) {
    await openTab(page, 'statistics');
    await page.waitForSelector('#statistics .table');
    const compared = [];
    for (const entry of await page.locator('#statistics .menu button').all()) {
        await entry.click();
        const keys = await page.$$eval('#statistics .table', all =>
            all.map(one => one.dataset.key),
        );
        for (const key of keys.filter(Boolean)) {
            await assertTableShows(page, `#statistics .table[data-key=${key}]`, report[key]);
            compared.push(key);
        }
    }
    assert.ok(compared.includes('spans') || compared.includes('contexts'));
}

/** The share of a canvas's pixels that have a colour, as against grey. */
export const colouredShare = (page, selector) =>
    page.$eval(selector, canvas => {
        const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        let coloured = 0;
        for (let at = 0; at < data.length; at += 4)
            coloured += Math.abs(data[at] - data[at + 2]) + Math.abs(data[at] - data[at + 1]) > 40;
        return coloured / (data.length / 4);
    });

/** Nothing in the page is an element that the markup in the names would have made. */
export async function assertMarkupIsText(page, selector) {
    await page.waitForSelector(`${selector} :text("onerror=alert(1)")`);
    assert.equal(await page.locator('img').count(), 0);
}
