// The server answers its own page, and nothing else.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {request} from 'node:http';
import {createInterface} from 'node:readline';
import {test} from 'node:test';
import {setTimeout as sleep} from 'node:timers/promises';
import {TOOL, startView} from './browser.js';
import {folder, run, simulated} from './support.js';

const trace = simulated();

const view = await startView(trace),
    other = await startView(trace);
const {port, pathname: home, origin} = new URL(view.address);
const ask = (path, headers = {}, method = 'GET') =>
    new Promise((resolve, reject) =>
        request({host: '127.0.0.1', port, path, headers, method, agent: false}, response =>
            resolve(response.resume()),
        )
            .on('error', reject)
            .end(),
    );
const statusOf = async (...words) => (await ask(...words)).statusCode;

test('listens on loopback only', () => {
    const sockets = readFileSync('/proc/net/tcp', 'utf8')
        .split('\n')
        .map(line => line.trim().split(/\s+/));
    const own = sockets.filter(
        ([, address, , state]) =>
            state === '0A' && parseInt(address.split(':')[1], 16) === Number(port),
    );
    assert.deepEqual(
        own.map(([, address]) => address.split(':')[0]),
        ['0100007F'],
    );
});

test('needs its own token', async () => {
    assert.match(home, /^\/[0-9a-f]{32}\/$/);
    assert.equal(await statusOf(`${home}api/status`), 200);
    for (const path of [
        '/',
        '/main.js',
        '/api/status',
        new URL(other.address).pathname,
        home.slice(0, -2),
    ])
        assert.equal(await statusOf(path), 403, path);
});

test('refuses other hosts and origins', async () => {
    assert.equal(await statusOf(home, {host: `localhost:${port}`}), 200);
    assert.equal(await statusOf(home, {origin}), 200);
    for (const headers of [
        {host: 'site.invalid'},
        {host: `127.0.0.1.site.invalid:${port}`},
        {origin: 'http://site.invalid'},
        {origin: 'null'},
        {origin: new URL(other.address).origin},
    ])
        assert.equal(await statusOf(home, headers), 403, JSON.stringify(headers));
    assert.equal(await statusOf(home, {}, 'POST'), 405);
});

test('serves no other file', async () => {
    for (const path of [
        '../simulated.tks',
        '%2e%2e/simulated.tks',
        'simulated.tks',
        trace,
        'types.d.ts',
    ])
        assert.equal(await statusOf(home + path), 404, path);
    assert.match(
        (await ask(home)).headers['content-security-policy'],
        /^default-src 'none'; script-src 'self';/,
    );
});

test('outlives nonsense in questions', async () => {
    const questions = [
        'pieces',
        'series',
        'step',
        'locate',
        'explain',
        'events',
        'statistics',
        'flame',
    ];
    for (const question of questions) {
        for (const [low, high] of [
            ['', '%ff'],
            ['nan', 'inf'],
            ['1e300', '-1e300'],
            ['-1e300', '1e300'],
            ['5', '5'],
        ]) {
            const query =
                `from=${low}&to=${high}&begin=${low}&end=${high}&at=${high}&shift=${high}` +
                `&limit=${low}&key=${high}` +
                `&keys=0,0,${high},13194139598848&family=job&search=${high}`;
            assert.ok([200, 400].includes(await statusOf(`${home}api/${question}?${query}`)));
        }
    }
});

test('gives the browser an address that works once', async () => {
    writeFileSync(
        `${folder}/xdg-open`,
        '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.log"\n',
        {mode: 0o755},
    );
    const env = {...process.env, PATH: `${folder}:${process.env.PATH}`, BROWSER: 'mock'};
    const server = spawn(TOOL, ['view', trace], {env, stdio: ['ignore', 'pipe', 'ignore']});
    try {
        const [printed] = await once(createInterface(server.stdout), 'line');
        while (!existsSync(`${folder}/xdg-open.log`)) await sleep(20);
        const given = readFileSync(`${folder}/xdg-open.log`, 'utf8').trim();
        assert.notEqual(given, printed);
        assert.equal((await fetch(given)).url, printed);
        assert.equal((await fetch(given)).status, 403);
    } finally {
        server.kill();
    }
});

test('says when its port is taken', () => {
    run(TOOL, ['view', '--no-open', '--port', port, trace], 2);
});

test('stops cleanly', () => Promise.all([view.stop(), other.stop()]));
