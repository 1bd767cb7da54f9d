// Fills rectangles straight into pixels. A timeline has tens of thousands to a frame, which is
// several times what a canvas's own calls manage without a graphics card.
import {watch} from './state.js';
import {colours} from './theme.js';

/** @type {Map<string, number>} */
const known = new Map();

/** @param {string} colour As #rrggbb. */
export function pixel(colour) {
    let value = known.get(colour);
    if (value === undefined) {
        const rgb = parseInt(colour.slice(1), 16);
        known.set(
            colour,
            (value = (0xff << 24) | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16)),
        );
    }
    return value;
}

let surface = 0;
watch(['theme'], () => {
    surface = pixel(colours.surface);
});

/** Halfway between two. @param {number} a @param {number} b */
export const blend = (a, b) => (0xff << 24) | (((a >> 1) & 0x7f7f7f) + ((b >> 1) & 0x7f7f7f));

/** Thinned by the background to three eighths of its strength. @param {number} value */
export function pale(value) {
    const half = blend(value, surface);
    return blend(half, blend(half, surface));
}

export class Raster {
    #canvas = document.createElement('canvas');
    #image = new ImageData(1, 1);
    #pixels = new Int32Array(this.#image.data.buffer);
    /** Nothing is filled above this. */
    ceiling = 0;

    /** @param {number} width @param {number} height */
    resize(width, height) {
        if (width === this.#image.width && height === this.#image.height) return;
        Object.assign(this.#canvas, {width, height});
        this.#image = new ImageData(width, height);
        this.#pixels = new Int32Array(this.#image.data.buffer);
    }

    /** All are whole numbers; the right and bottom edges are left out.
     * @param {number} value @param {number} left @param {number} right
     * @param {number} top @param {number} bottom */
    fill(value, left, right, top, bottom) {
        const pixels = this.#pixels,
            {width, height} = this.#image;
        const from = Math.max(left, 0),
            count = Math.min(right, width) - from;
        const end = Math.min(bottom, height) * width;
        let at = Math.max(top, this.ceiling) * width + from;
        if (count > 24) for (; at < end; at += width) pixels.fill(value, at, at + count);
        else if (count === 1) for (; at < end; at += width) pixels[at] = value;
        else for (; at < end; at += width) for (let i = 0; i < count; i++) pixels[at + i] = value;
    }

    /** For each column with a colour, a pale line with a solid bar at its foot.
     * @param {Int32Array} values @param {Float64Array} sizes @param {number} full
     * @param {number} top @param {number} height */
    bars(values, sizes, full, top, height) {
        const pixels = this.#pixels,
            width = values.length,
            bottom = top + height;
        const first = Math.max(top, this.ceiling) * width;
        const end = Math.min(bottom, this.#image.height) * width;
        for (let x = 0; x < width; x++) {
            const value = values[x];
            if (!value) continue;
            const size = Math.max((Math.min(sizes[x] / full, 1) * height + 0.5) | 0, 1);
            const split = Math.min((bottom - size) * width, end),
                // A pale line on its own would be missed.
                faded =
                    (x && values[x - 1]) || (x + 1 < width && values[x + 1])
                        ? pale(value)
                        : blend(value, pale(value));
            let at = first + x;
            for (; at < split; at += width) pixels[at] = faded;
            for (; at < end; at += width) pixels[at] = value;
        }
    }

    /** @param {CanvasRenderingContext2D} pen */
    copyTo(pen) {
        if (pen.canvas.width === this.#image.width) {
            pen.putImageData(this.#image, 0, 0);
            return;
        }
        this.#canvas.getContext('2d')?.putImageData(this.#image, 0, 0);
        pen.imageSmoothingEnabled = false;
        pen.drawImage(this.#canvas, 0, 0);
    }
}
