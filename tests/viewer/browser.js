// Runs `tickscope view` and Debian's Chromium, for the browser tests and the benchmark.
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {createInterface} from 'node:readline';
import {chromium} from 'playwright-core';

export const BUILD = process.env.TICKSCOPE_BUILD;
export const TOOL = `${BUILD}/tickscope`;

/** With every name made to fail, the browser cannot reach anything but the loopback address. */
export const launch = (...flags) =>
    chromium.launch({
        executablePath: execFileSync('sh', ['-c', 'command -v chromium'], {
            encoding: 'utf8',
        }).trim(),
        args: [
            '--disable-background-networking',
            '--disable-component-update',
            '--disable-sync',
            '--disable-domain-reliability',
            '--no-pings',
            '--no-proxy-server',
            '--disable-gpu',
            '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
            ...flags,
        ],
    });

export async function startView(...words) {
    const server = spawn(TOOL, ['view', '--no-open', ...words]);
    let messages = '';
    server.stderr.on('data', text => {
        messages += text;
    });
    const ended = once(server, 'close');
    const [address] = await Promise.race([once(createInterface(server.stdout), 'line'), ended]);
    if (typeof address !== 'string') throw new Error(`view ended with ${address}: ${messages}`);
    async function stop() {
        server.kill('SIGINT');
        const [status] = await ended;
        if (status !== 0) throw new Error(`view ended with ${status}: ${messages}`);
    }
    return {address, pid: server.pid, stop};
}

/** The page's `faults` lists its errors and whatever it asked of another address. */
export async function openPage(browser, address, options = {}) {
    const page = await browser.newPage({viewport: {width: 1440, height: 900}, ...options});
    const faults = [],
        home = address.replace(/#.*/, '');
    // Only a hang should fail a test, and not a busy machine.
    page.setDefaultTimeout(120_000);
    page.on('pageerror', error => faults.push(error.stack));
    page.on('console', message => message.type() === 'error' && faults.push(message.text()));
    page.on('request', request => request.url().startsWith(home) || faults.push(request.url()));
    await page.goto(address);
    return Object.assign(page, {faults});
}

/** Until the trace has been read and, if the timeline is in sight, it has been drawn whole. */
export async function settled(page) {
    await page.waitForSelector('body[aria-busy=false]');
    await page.evaluate(
        () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
    if (await page.isVisible('#plot')) await page.waitForSelector('#plot[aria-busy=false]');
}
