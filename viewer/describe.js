// What there is to say of one piece, for a tooltip or the selection.
import {counted, formatCount, formatExactly, formatTime} from './format.js';
import {deadlineOf, formatMoment, formatValue, isFrameTrack, nameIn, trackName} from './names.js';
import {HAS_MISS, IS_CUT, STYLE, Style, Track, hasValues, kindOf} from './pieces.js';
import {state} from './state.js';

/** @typedef {{kind: string, name: string, family: Family,
 *     facts: [string, string][]}} Description */

const MARK_KINDS = ['instant', 'flow', 'log', 'warning', 'error'];

/** @param {number} style @param {number} object */
export function waitText(style, object) {
    const cause = state.layout.waitCauses[style - Style.blocked];
    /** @type {Record<string, string>} */
    const texts = {sleep: 'asleep', suspended: 'suspended', done: 'awaits release'};
    return object ? `waits for ${nameIn('objects', object)}` : (texts[cause] ?? 'blocked');
}

/** @param {string} kind @param {string} family @param {string} name
 * @param {[string, string][]} facts @returns {Description} */
const described = (kind, family, name, ...facts) => ({kind, name, family: {family, name}, facts});

/** @param {Item} item */
function describeState({key, id, flags}) {
    const style = flags & STYLE,
        name = trackName(key);
    if (style >= Style.blocked) return described(waitText(style, id), 'blocked', name);
    if (style === Style.woken)
        return described('ready', 'latency', name, ['woken by', nameIn('contexts', id)]);
    if (style === Style.preempted) return described('preempted', 'preemption', name);
    return described(style === Style.spinning ? 'spinning' : 'running', 'run', name, [
        'on',
        state.layout.lanes[id]?.context ? '' : nameIn('lanes', id),
    ]);
}

/** @param {Item} item */
function describeJob({key, id, begin, end, flags, count}) {
    const deadline = deadlineOf(key),
        slack = deadline - (end - begin);
    const outcome = count > 1 ? '' : formatTime(Math.abs(slack));
    return described(
        isFrameTrack(key) ? 'frame' : 'job',
        'job',
        trackName(key),
        ['deadline', deadline ? formatExactly(deadline) : ''],
        flags & HAS_MISS
            ? ['missed', slack < 0 && outcome ? `by ${outcome}` : 'yes']
            : ['slack', deadline && !(flags & IS_CUT) ? outcome : ''],
        ['in', nameIn('contexts', id)],
    );
}

/** @param {number} id @param {string} kind @param {string} family @param {string} place */
function describeLabel(id, kind, family, place) {
    const label = state.layout.labels[id];
    return described(
        kind,
        family,
        nameIn('labels', id),
        ['in', place],
        ['category', label?.category ?? ''],
        ['source', label?.file ? `${label.file}${label.line ? `:${label.line}` : ''}` : ''],
    );
}

/** @param {Item} item */
function describeKind(item) {
    const {key, id, flags, busy} = item,
        name = trackName(key);
    switch (kindOf(key)) {
        case Track.state:
            return describeState(item);
        case Track.job:
            return describeJob(item);
        case Track.span:
            return describeLabel(id, 'span', 'span', name);
        case Track.async:
            return describeLabel(id, 'asynchronous span', 'async', '');
        case Track.mark:
            return describeLabel(id, MARK_KINDS[flags & STYLE], 'mark', name);
        case Track.core:
            return described('running', 'run', nameIn('contexts', id), ['on', name]);
        case Track.interrupt:
            return described('interrupt', 'interrupt', name, ['on', nameIn('lanes', id)]);
        case Track.gap:
            return described(
                'gap',
                'gap',
                name,
                ['cause', state.layout.lossCauses[id]],
                ['events lost', busy ? formatCount(busy) : 'not known'],
            );
        case Track.counter:
            return described('counter', 'counter', name);
        case Track.level:
            return described('level', 'level', name);
        case Track.heap:
            return described('in use', 'heap', name);
        default:
            return described('', '', name);
    }
}

/** @param {Item} item @returns {[string, string][]} */
function measures({key, begin, end, id, longest, busy, count, flags}) {
    if (hasValues(key)) {
        const range = `${formatValue(key, id)} to ${formatValue(key, longest)}`;
        return [
            ['value', id === longest ? formatValue(key, busy) : range],
            ['from', formatMoment(begin)],
        ];
    }
    const isMark = kindOf(key) === Track.mark;
    if (count > 1) {
        return [
            ['here', counted(count, 'item')],
            ['longest', isMark || !longest ? '' : formatTime(longest)],
        ];
    }
    if (isMark) return [['at', formatMoment(begin)]];
    const isJob = kindOf(key) === Track.job && !isFrameTrack(key);
    const duration = formatExactly(end - begin);
    return [
        [isJob ? 'response' : 'duration', flags & IS_CUT ? `at least ${duration}` : duration],
        [isJob ? 'released' : 'began', formatMoment(begin)],
    ];
}

/** @param {Item} item @returns {Description} */
export function describe(item) {
    const description = describeKind(item);
    return {...description, facts: [...measures(item), ...description.facts]};
}
