// Where answers come from: the page itself if it is a report, and else the server.
import {openEmbedded} from './embedded.js';
import {server} from './server.js';

const embedded = document.getElementById('embedded')?.textContent;

export const source = embedded ? await openEmbedded(embedded) : server;

/** Wraps a function that waits for answers. Each call aborts the one before, so that a slow answer
 * never replaces a newer one, and the server stops working on it.
 * @template {unknown[]} A
 * @param {(signal: AbortSignal, ...rest: A) => Promise<void>} work */
export function latestOnly(work) {
    let latest = new AbortController();
    return async (/** @type {A} */ ...rest) => {
        latest.abort();
        const {signal} = (latest = new AbortController());
        await work(signal, ...rest).catch(error => {
            if (!signal.aborted) throw error;
        });
    };
}

/** Gives the user time to finish a drag or a word. @param {AbortSignal} signal */
export async function settle(signal) {
    await new Promise(resolve => setTimeout(resolve, 150));
    signal.throwIfAborted();
}
