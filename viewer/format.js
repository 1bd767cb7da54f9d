// Numbers as people read them. Figures in tables arrive as text from the server.

const TIME_UNITS = ['ns', 'us', 'ms', 's'];
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB'];

/** Three digits, like the command line.
 * @param {number} value @param {number} step @param {string[]} units */
function scaled(value, step, units) {
    let unit = 0;
    while (unit < units.length - 1 && Math.abs(value) >= step ** (unit + 1) * 0.9995) unit++;
    const amount = value / step ** unit,
        size = Math.abs(amount);
    return `${amount.toFixed(!unit || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} ns */
export const formatTime = ns => scaled(ns, 1000, TIME_UNITS);
/** @param {number} bytes */
export const formatBytes = bytes => scaled(bytes, 1024, BYTE_UNITS);
/** @param {number} count */
export const formatCount = count => Math.round(count).toLocaleString('en-US');
/** @param {number} share */
export const formatShare = share => `${(share * 100).toFixed(1)}%`;
/** @param {number} value */
export const formatReal = value =>
    Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(6)));
/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
    `${formatCount(count)} ${count === 1 ? noun : plural}`;

/** @param {bigint} ns */
export function formatSeconds(ns, decimals = 9) {
    const digits = String(ns < 0 ? -ns : ns).padStart(10, '0');
    const fraction = decimals ? `.${digits.slice(-9).slice(0, decimals)}` : '';
    return `${ns < 0 ? '-' : ''}${digits.slice(0, -9)}${fraction} s`;
}

/** A whole number of nanoseconds, in the unit that suits `scale`, with no digit dropped.
 * @param {number} ns @param {number} scale */
export function formatExactly(ns, scale = ns) {
    const unit = Math.min(Math.floor(Math.log10(Math.max(Math.abs(scale), 1)) / 3), 3);
    return `${Number((ns / 1000 ** unit).toFixed(unit * 3))} ${TIME_UNITS[unit]}`;
}

/** The least of 1, 2 and 5 times a power of ten that is no less. @param {number} least */
export function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
