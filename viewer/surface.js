// A canvas that matches its box on the screen, and is drawn at most once a frame.

const FONT = `11px ${getComputedStyle(document.documentElement).fontFamily}`;

export class Surface {
    width = 0;
    height = 0;
    #isDue = false;
    #draw;

    /** @param {HTMLCanvasElement} canvas @param {(surface: Surface) => void} draw
     * @param {boolean} isOpaque Whether `draw` covers every pixel, which saves blending. */
    constructor(canvas, draw, isOpaque = false) {
        this.isOpaque = isOpaque;
        this.canvas = canvas;
        this.pen = /** @type {CanvasRenderingContext2D} */ (
            canvas.getContext('2d', {alpha: !isOpaque})
        );
        this.#draw = draw;
        new ResizeObserver(() => {
            this.width = canvas.clientWidth;
            this.height = canvas.clientHeight;
            this.#paint();
        }).observe(canvas);
    }

    redraw = () => {
        if (this.#isDue) return;
        this.#isDue = true;
        requestAnimationFrame(() => {
            this.#isDue = false;
            this.#paint();
        });
    };

    #paint() {
        const {canvas, pen, width, height} = this;
        if (!width || !height) return;
        const across = Math.round(width * devicePixelRatio);
        const down = Math.round(height * devicePixelRatio);
        if (canvas.width !== across || canvas.height !== down)
            Object.assign(canvas, {width: across, height: down});
        pen.setTransform(across / width, 0, 0, down / height, 0, 0);
        if (!this.isOpaque) pen.clearRect(0, 0, width, height);
        Object.assign(pen, {font: FONT, textBaseline: 'middle', textAlign: 'left', lineWidth: 1});
        this.#draw(this);
    }

    /** @param {string | CanvasPattern} colour
     * @param {number} x @param {number} y @param {number} width @param {number} height */
    box(colour, x, y, width, height) {
        this.pen.fillStyle = colour;
        this.pen.fillRect(x, y, width, height);
    }

    /** @param {string} colour @param {string} text @param {number} x @param {number} y
     * @param {CanvasTextAlign} align */
    text(colour, text, x, y, align = 'left') {
        this.pen.fillStyle = colour;
        this.pen.textAlign = align;
        this.pen.fillText(text, x, y);
    }

    /** Text cut to a width. @param {string} colour @param {string} text
     * @param {number} x @param {number} y @param {number} room */
    label(colour, text, x, y, room) {
        const width = this.textWidth(text);
        const letters = Math.floor(((room - 10) / width) * text.length);
        if (width <= room) this.text(colour, text, x, y);
        else if (letters >= 2) this.text(colour, `${text.slice(0, letters)}…`, x, y);
    }

    /** @param {string} text */
    textWidth(text) {
        if (widths.size > 10000) widths.clear();
        const width = widths.get(text) ?? this.pen.measureText(text).width;
        widths.set(text, width);
        return width;
    }

    /** A triangle with its tip at the point; `rise` is negative if it points down.
     * @param {string} colour @param {number} x @param {number} y @param {number} rise */
    arrowhead(colour, x, y, rise) {
        const {pen} = this,
            half = Math.abs(rise) * 0.7;
        pen.fillStyle = colour;
        pen.beginPath();
        pen.moveTo(x, y);
        pen.lineTo(x - half, y + rise);
        pen.lineTo(x + half, y + rise);
        pen.fill();
    }
}

/** @type {Map<string, number>} */
const widths = new Map();

/** Maps the times of a range to pixels. */
export class Scale {
    /** @param {Interval} range @param {number} width */
    constructor({from, to}, width) {
        this.from = from;
        this.to = to;
        this.width = width;
        this.perNs = width / (to - from);
    }

    /** Kept near the canvas, since huge coordinates are drawn badly. @param {number} time */
    x(time) {
        const x = (time - this.from) * this.perNs;
        return x < -4096 ? -4096 : x > this.width + 4096 ? this.width + 4096 : x;
    }

    /** @param {number} x */
    time(x) {
        return this.from + x / this.perNs;
    }
}
