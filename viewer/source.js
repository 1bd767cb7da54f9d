// Where answers come from: the page itself if it is a report, and else the server.
import {openEmbedded} from './embedded.js';
import {server} from './server.js';

const embedded = document.getElementById('embedded')?.textContent;

export const source = embedded ? await openEmbedded(embedded) : server;

/** Wraps a function that waits for an answer. It is given a test of whether it is still the most
 * recent call, so that a slow answer never replaces a newer one.
 * @template {unknown[]} A
 * @param {(isLatest: () => boolean, ...rest: A) => Promise<void>} work */
export function latestOnly(work) {
    let calls = 0;
    return (/** @type {A} */ ...rest) => {
        const call = ++calls;
        return work(() => call === calls, ...rest);
    };
}
