// Answers from `tickscope view`.
import {decodePicture} from './pieces.js';

/** @param {string} question @param {Query} query @param {AbortSignal} [signal] */
async function get(question, query, signal) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    const response = await fetch(`api/${question}?${search}`, {signal}).catch(() => {
        throw new Error('tickscope view is no longer running.');
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
}

/** @type {Source} */
export const server = {
    isServer: true,
    ask: async (question, query = {}, signal) => (await get(question, query, signal)).json(),
    async picture(keys, {from, to}, shift, patience) {
        const response = await get(
            'pieces',
            {
                keys: keys.join(),
                from: Math.floor(from),
                to: Math.ceil(to),
                shift,
                patient: patience && 1,
            },
            patience,
        );
        return decodePicture(new Float64Array(await response.arrayBuffer()), keys.length);
    },
};
