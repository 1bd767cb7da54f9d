// Answers that `--html` put in the page itself. host/serve/snapshot.h describes them.
import {
    BEGIN,
    END,
    FOLDED,
    NO_PIECES,
    STRIDE,
    TALLY,
    Track,
    decodePicture,
    kindOf,
} from './pieces.js';

/** @typedef {Interval & {keys: number[], offset: number}} Stored */

/** @param {string} question @param {Query} query */
const signature = (question, query) =>
    JSON.stringify([
        question,
        Object.entries(query)
            .filter(([, value]) => value !== undefined)
            .map(pair => pair.map(String))
            .sort(),
    ]);

/** What a finer picture of the range does not have. Of a fold or a mean, that is its parts on
 * either side. @param {number} key @param {Float64Array[]} pieces @param {Interval} range */
const outside = (key, pieces, {from, to}) =>
    pieces.flatMap(piece => {
        if (piece[END] < from || piece[BEGIN] > to) return [piece];
        if (piece[TALLY] < FOLDED && kindOf(key) !== Track.load) return [];
        return [piece.with(END, from - 1), piece.with(BEGIN, to + 1)].filter(
            part => part[BEGIN] <= part[END],
        );
    });

/** Joins pictures into one list of pieces for each track. Where they overlap, the earlier wins.
 * @param {Stored[]} pictures @param {Float64Array} numbers */
function joinPictures(pictures, numbers) {
    /** @type {Map<number, {covered: Interval[], chosen: Float64Array[]}>} */
    const tracks = new Map();
    for (const stored of pictures) {
        decodePicture(numbers.subarray(stored.offset), stored.keys.length).tracks.forEach(
            (pieces, index) => {
                const key = stored.keys[index],
                    track = tracks.get(key) ?? {covered: [], chosen: []};
                for (let at = 0; at < pieces.length; at += STRIDE)
                    track.chosen.push(
                        ...track.covered.reduce(
                            (rest, range) => outside(key, rest, range),
                            [pieces.subarray(at, at + STRIDE)],
                        ),
                    );
                track.covered.push(stored);
                tracks.set(key, track);
            },
        );
    }
    return new Map(
        [...tracks].map(([key, {chosen}]) => {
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
    /** @type {{pictures: Stored[], answers: [string, Query, any][]}} */
    const content = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, numberCount * 8)));
    const tracks = joinPictures(content.pictures, new Float64Array(bytes, 0, numberCount));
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
