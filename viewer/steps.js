// Going to the next or the previous miss, instance, or stretch between gaps.
import {describe} from './describe.js';
import {notify} from './dom.js';
import {tracksOfKind} from './names.js';
import {familyOfWorst, goTo, goToInstance, lengthOf, show} from './navigate.js';
import {BEGIN, END, HAS_MISS, STRIDE, Track, itemFrom, shiftFor} from './pieces.js';
import {latestOnly, source} from './source.js';
import {state, update, wholeTrace} from './state.js';

/** @param {boolean} isBack @param {string} what */
const sayNoMore = (isBack, what) => notify(`There is no ${isBack ? 'earlier' : 'later'} ${what}.`);

/** A report holds the misses that it shows, and the worst instances. @param {boolean} isBack */
function stepThroughWorst(isBack) {
    const here = state.selection?.begin ?? (isBack ? Infinity : -1);
    const missed = state.report.worst.filter(worst => worst.misses).sort((a, b) => a.at - b.at);
    const next = isBack ? missed.findLast(({at}) => at < here) : missed.find(({at}) => at > here);
    if (next) goToInstance(familyOfWorst(next), next.at);
    else notify('This report holds no more. tickscope view shows every miss.');
}

const step = latestOnly(
    async (
        signal,
        /** @type {Family} */ family,
        /** @type {boolean} */ isBack,
        /** @type {boolean} */ isFromSelection,
    ) => {
        const edge = Math.round(isBack ? state.view.to : state.view.from);
        const {key, end} =
            isFromSelection && state.selection ? state.selection : {key: 0, end: edge};
        const found = await source.ask(
            'step',
            {...family, key, end, back: isBack ? 1 : undefined},
            signal,
        );
        if (found) goTo(itemFrom(found));
        else sayNoMore(isBack, family.family === 'miss' ? 'miss' : 'instance');
    },
);

/** @param {boolean} isBack */
export function stepMiss(isBack) {
    const {selection, view} = state;
    if (!source.isServer) stepThroughWorst(isBack);
    else
        step(
            {family: 'miss'},
            isBack,
            Boolean(
                selection &&
                selection.flags & HAS_MISS &&
                selection.end >= view.from &&
                selection.begin <= view.to,
            ),
        );
}

/** @param {boolean} isBack */
export function stepInstance(isBack) {
    const family = state.selection && describe(state.selection).family;
    if (family?.family && source.isServer) step(family, isBack, true);
}

/** By the first lane that has gaps. */
async function stretchesBetweenGaps() {
    const whole = wholeTrace(),
        keys = tracksOfKind(Track.gap).slice(0, 1);
    const [gaps = []] = (await source.picture(keys, whole, shiftFor(whole, 16000))).tracks;
    const stretches = [];
    for (let at = 0, from = 0; at <= gaps.length; from = gaps[at + END], at += STRIDE)
        stretches.push({from, to: gaps[at + BEGIN] ?? whole.to});
    return stretches.filter(stretch => lengthOf(stretch) > 0);
}

/** @param {boolean} isBack */
export async function stepStretch(isBack) {
    const stretches = await stretchesBetweenGaps(),
        {view} = state;
    const middle = (view.from + view.to) / 2;
    const shown = stretches.findIndex(
        one => one.from <= middle && middle <= one.to && lengthOf(view) < lengthOf(one) * 1.2,
    );
    const inSight = isBack
        ? stretches.findLast(({from}) => from < view.to)
        : stretches.find(({to}) => to > view.from);
    const next = shown < 0 ? inSight : stretches[shown + (isBack ? -1 : 1)];
    if (!next) {
        sayNoMore(isBack, 'stretch');
        return;
    }
    update({page: 'timeline'});
    show({from: next.from - lengthOf(next) / 30, to: next.to + lengthOf(next) / 30});
}
