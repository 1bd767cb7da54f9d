// Building elements. A string is always added as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {string} className @param {Child[]} children */
export function element(tag, className = '', ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    return fill(made, ...children);
}

/** @template {Element} E @param {E} parent @param {Child[]} children */
export function fill(parent, ...children) {
    parent.replaceChildren();
    for (const child of children) if (child) parent.append(child);
    return parent;
}

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const canvasById = id => /** @type {HTMLCanvasElement} */ (byId(id));

/** @param {string} text @param {() => unknown} act */
export function button(text, act, className = '', title = '') {
    const made = element('button', className, text);
    made.title = title;
    made.onclick = event => {
        event.stopPropagation();
        act();
    };
    return made;
}

/** Text that is cut short if it must be, and shown whole under the pointer. @param {string} text */
export const clipped = (text, className = '') =>
    Object.assign(element('span', `clipped ${className}`, text), {title: text});

/** @param {string} hint */
export const searchBox = hint =>
    Object.assign(element('input'), {type: 'search', placeholder: hint, ariaLabel: hint});

/** @param {string} colour */
export function swatch(colour) {
    const made = element('span', 'swatch');
    made.style.background = colour;
    return made;
}

/** @param {[Child, Child][]} pairs Those with no value are left out. */
export const definitions = pairs =>
    element(
        'dl',
        '',
        ...pairs.flatMap(([term, value]) =>
            value ? [element('dt', '', term), element('dd', '', value)] : [],
        ),
    );

/** @param {string} text */
export const placeholder = text => element('p', 'empty', text);

let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
    fill(byId('notice'), text).hidden = false;
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => {
        byId('notice').hidden = true;
    }, 3000);
}

/** @param {MouseEvent} event @param {Child[]} children With none, it is hidden. */
export function showTooltip({clientX, clientY}, ...children) {
    const tooltip = fill(byId('tooltip'), ...children);
    tooltip.hidden = !tooltip.firstChild;
    const {offsetWidth: width, offsetHeight: height} = tooltip;
    const x = clientX + width + 24 > innerWidth ? clientX - width - 12 : clientX + 14;
    const y = clientY + height + 24 > innerHeight ? clientY - height - 12 : clientY + 16;
    tooltip.style.translate = `${Math.max(x, 0)}px ${Math.max(y, 0)}px`;
}

export function hideTooltip() {
    byId('tooltip').hidden = true;
}

/** @typedef {{move: (event: PointerEvent) => void, click?: () => void}} Drag */

/** @param {HTMLElement} target @param {(down: PointerEvent) => Drag | null} start */
export function onDrag(target, start) {
    const SLACK = 3;
    target.addEventListener('pointerdown', down => {
        const drag = down.button <= 1 ? start(down) : null;
        if (!drag) return;
        const ended = new AbortController();
        let hasMoved = false;
        target.setPointerCapture(down.pointerId);
        target.addEventListener(
            'pointermove',
            event => {
                hasMoved ||= Math.hypot(event.x - down.x, event.y - down.y) > SLACK;
                if (hasMoved) drag.move(event);
            },
            ended,
        );
        target.addEventListener('pointerup', () => hasMoved || drag.click?.(), ended);
        target.addEventListener('lostpointercapture', () => ended.abort(), ended);
    });
}
