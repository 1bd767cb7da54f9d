// Which painter draws each kind of row.
import {isFrameTrack} from './names.js';
import {paintFrames, paintJobs} from './paint_jobs.js';
import {paintMarks, paintValues} from './paint_points.js';
import {paintCore, paintInterrupts, paintSpans, paintStates} from './paint_schedule.js';
import {Track, kindOf} from './pieces.js';

/** @typedef {import('./painting.js').Scene} Scene */

/** @type {Record<number, (scene: Scene, row: PlacedRow) => void>} */
const painters = {
    [Track.core]: paintCore,
    [Track.state]: paintStates,
    [Track.interrupt]: paintInterrupts,
    [Track.span]: paintSpans,
    [Track.async]: paintSpans,
    [Track.mark]: paintMarks,
    [Track.job]: paintJobs,
};

/** @param {Scene} scene @param {PlacedRow} row */
export function paintRow(scene, row) {
    (isFrameTrack(row.key) ? paintFrames : (painters[kindOf(row.key)] ?? paintValues))(scene, row);
}
