// Answers that `--html` put in the page itself. host/serve/snapshot.h describes them.
import {BEGIN, END, NO_PIECES, STRIDE, decodePicture} from './pieces.js';

/** @typedef {Interval & {offset: number}} Stored */

/** @param {string} question @param {Query} query */
const signature = (question, query) =>
    JSON.stringify([
        question,
        Object.entries(query)
            .filter(([, value]) => value !== undefined)
            .map(pair => pair.map(String))
            .sort(),
    ]);

/** Joins pictures into one list of pieces for each track. Where they overlap, the earlier wins.
 * @param {number[]} keys @param {Stored[]} stored @param {Float64Array} numbers */
function joinPictures(keys, stored, numbers) {
    const pictures = stored.map(({offset}) => decodePicture(numbers.subarray(offset), keys.length));
    return new Map(
        keys.map((key, track) => {
            /** @type {Float64Array[]} */
            const chosen = [];
            pictures.forEach(({tracks: {[track]: pieces}}, index) => {
                const covered = stored.slice(0, index);
                for (let at = 0; at < pieces.length; at += STRIDE) {
                    const begin = pieces[at + BEGIN],
                        end = pieces[at + END];
                    if (!covered.some(({from, to}) => end >= from && begin <= to))
                        chosen.push(pieces.subarray(at, at + STRIDE));
                }
            });
            const joined = new Float64Array(chosen.length * STRIDE);
            chosen
                .sort((a, b) => a[END] - b[END])
                .forEach((piece, index) => joined.set(piece, index * STRIDE));
            return [key, joined];
        }),
    );
}

/** @param {string} base64 @returns {Promise<Source>} */
export async function openEmbedded(base64) {
    const packed = new Blob([Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))]);
    const bytes = await new Response(
        packed.stream().pipeThrough(new DecompressionStream('deflate')),
    ).arrayBuffer();
    const numberCount = new Float64Array(bytes, 0, 1)[0];
    /** @type {{keys: number[], pictures: Stored[], answers: [string, Query, any][]}} */
    const content = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, numberCount * 8)));
    const tracks = joinPictures(
        content.keys,
        content.pictures,
        new Float64Array(bytes, 0, numberCount),
    );
    const answers = new Map(
        content.answers.map(([question, query, answer]) => [signature(question, query), answer]),
    );
    return {
        isServer: false,
        ask: async (question, query = {}) => answers.get(signature(question, query)) ?? null,
        picture: async (keys, range, shift) => ({
            shift,
            tracks: keys.map(key => tracks.get(key) ?? NO_PIECES),
        }),
    };
}
