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

/** @typedef {Interval & {keys: number[], offset: number}} Listed */
/** @typedef {Listed & {numbers: Float64Array}} Stored */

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
 * @param {Stored[]} pictures */
function joinPictures(pictures) {
    /** @type {Map<number, {covered: Interval[], chosen: Float64Array[]}>} */
    const tracks = new Map();
    for (const stored of pictures) {
        decodePicture(stored.numbers, stored.keys.length).tracks.forEach((pieces, index) => {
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
        });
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

/** @param {string} base64 */
function unpack(base64) {
    const packed = new Blob([Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))]);
    return new Response(packed.stream().pipeThrough(new DecompressionStream('deflate')));
}

/** Undoes squeeze_rows(). @param {Uint8Array} columns */
function numbersOf(columns) {
    const rows = new Uint8Array(columns.length),
        rowSize = STRIDE * Float64Array.BYTES_PER_ELEMENT;
    for (let column = 0, from = 0; column < rowSize; column++)
        for (let to = column; to < rows.length; to += rowSize) rows[to] = columns[from++];
    return new Float64Array(rows.buffer);
}

/** @param {string} jsonLine @param {string} numbersLine */
async function readPortion(jsonLine, numbersLine) {
    /** @type {{pictures: Listed[], answers: [string, Query, any][]}} */
    const {pictures, answers} = await unpack(jsonLine).json();
    const numbers = numbersOf(new Uint8Array(await unpack(numbersLine).arrayBuffer()));
    return {
        answers,
        pictures: pictures.map(listed => ({...listed, numbers: numbers.subarray(listed.offset)})),
    };
}

/** @param {string} text @returns {Promise<Source>} */
export async function openEmbedded(text) {
    const lines = text.trim().split('\n');
    const portions = await Promise.all(
        lines.flatMap((line, index) => (index % 2 ? [] : [readPortion(line, lines[index + 1])])),
    );
    const tracks = joinPictures(portions.flatMap(portion => portion.pictures));
    const answers = new Map(
        portions
            .flatMap(portion => portion.answers)
            .map(([question, query, answer]) => [signature(question, query), answer]),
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
