/** Measures the page: which part to shoot, what is in it, and what is laid out wrongly. */

import { activity } from "./activity.js";
import { drawnChildren, EVERYWHERE, LEAVES, overlap, walk } from "./drawn.js";

/** @import { Drawn } from "./drawn.js" */

const MAX_ELEMENTS = 2000;
const MAX_TEXT = 300;
/** Room round a demo, for its shadows and focus rings. */
const DEMO_MARGIN = 16;
/** Roles whose content is their label, so that it is not listed again. */
const LABELLED = new Set(["button", "link", "heading", "tab", "menuitem", "option"]);

/** @param {Drawn} drawn The page behind a demo, which is not part of it. */
const isStage = ({ element }) => element.matches("body, #app, #app > .mv-page");

/** @returns {Rect | null} Round all that a demo paints, wherever in the document its popups went. */
function paintedArea() {
  /** @type {Rect[]} */
  const painted = [];
  walk((drawn) => {
    const visible = drawn.visibleIn(EVERYWHERE);
    if (!visible) return;
    const isPicture = /^(img|svg|canvas|video|iframe|input|select|textarea|progress|meter)$/.test(
      drawn.element.localName,
    );
    if (!isStage(drawn) && (isPicture || drawn.paints || drawn.hasGeneratedContent)) painted.push(visible);
    for (const node of drawn.words) {
      const range = document.createRange();
      range.selectNodeContents(node);
      const shown = drawn.clipInside && overlap(drawn.place(range.getBoundingClientRect()), drawn.clipInside);
      if (shown) painted.push(shown);
    }
  });
  if (!painted.length) return null;
  /** @type {(side: keyof Rect, pick: (a: number, b: number) => number) => number} */
  const edge = (side, pick) => painted.map((rect) => rect[side]).reduce((a, b) => pick(a, b));
  return {
    left: edge("left", Math.min) - DEMO_MARGIN,
    top: edge("top", Math.min) - DEMO_MARGIN,
    right: edge("right", Math.max) + DEMO_MARGIN,
    bottom: edge("bottom", Math.max) + DEMO_MARGIN,
  };
}

/** @param {Framing} framing */
function measureArea({ crop, rect, maxHeight }) {
  const root = document.scrollingElement ?? document.documentElement;
  const viewport = { left: scrollX, top: scrollY, right: scrollX + innerWidth, bottom: scrollY + innerHeight };
  const start = Math.min(scrollX, getComputedStyle(root).direction === "rtl" ? innerWidth - root.scrollWidth : 0);
  const page = {
    left: start,
    top: 0,
    right: start + Math.max(root.scrollWidth, innerWidth),
    bottom: Math.max(root.scrollHeight, innerHeight),
  };
  const wanted = {
    viewport: () => viewport,
    page: () => ({ ...page, left: viewport.left, right: viewport.right }),
    demo: paintedArea,
    element: () =>
      rect && {
        left: rect.left + scrollX,
        top: rect.top + scrollY,
        right: rect.right + scrollX,
        bottom: rect.bottom + scrollY,
      },
  }[crop]();
  const area = overlap(wanted ?? viewport, page) ?? viewport;
  const [x, y] = [Math.floor(area.left + 0.01), Math.floor(area.top + 0.01)];
  const [width, fullHeight] = [Math.ceil(area.right - 0.01) - x, Math.ceil(area.bottom - 0.01) - y];
  const beyond =
    x < Math.floor(scrollX) || y < Math.floor(scrollY) || area.right > viewport.right || area.bottom > viewport.bottom;
  return {
    x,
    y,
    left: x - scrollX,
    top: y - scrollY,
    width: Math.min(width, maxHeight),
    height: Math.min(fullHeight, maxHeight),
    fullHeight,
    beyond,
  };
}

/**
 * @param {Node} node
 * @param {boolean} inlineOnly Stop at children that are blocks; they are listed by themselves.
 * @returns {string}
 */
function textOf(node, inlineOnly) {
  let text = "";
  for (const child of drawnChildren(node)) {
    if (text.length > MAX_TEXT * 4) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue?.replace(/\s+/g, " ");
    if (child.nodeType !== Node.ELEMENT_NODE) continue;
    const element = /** @type {Element} */ (child);
    const { display, visibility, opacity } = getComputedStyle(element);
    if (display === "none" || visibility !== "visible" || opacity === "0" || LEAVES.has(element.localName)) continue;
    const inline = (display === "inline" || display === "contents") && element.localName !== "br";
    text += inline ? textOf(element, inlineOnly) : inlineOnly ? " " : ` ${textOf(element, false)} `;
  }
  return text;
}

/**
 * @param {Drawn} drawn
 * @param {string | undefined} role
 */
function label({ element }, role) {
  const field = /** @type {HTMLInputElement & HTMLSelectElement} */ (element);
  let text;
  if (element.matches("[type=checkbox], [type=radio]")) text = field.labels?.[0]?.textContent;
  else if (element.localName === "select") text = field.selectedOptions[0]?.label;
  else if (element.matches("input, textarea"))
    text = element.matches("[type=password]") ? "•".repeat(field.value.length) : field.value;
  else if (!LEAVES.has(element.localName)) text = textOf(element, !LABELLED.has(role ?? ""));
  const names = ["aria-label", "placeholder", "alt", "title"].map((name) => element.getAttribute(name));
  const found = [text, ...names].map((each) => each?.replace(/\s+/g, " ").trim()).find(Boolean) ?? "";
  return (found.length > MAX_TEXT ? `${found.slice(0, MAX_TEXT)}…` : found).toWellFormed();
}

/** @param {Element} element */
const states = (element) =>
  Object.entries({
    disabled: ':disabled, [aria-disabled="true"]',
    checked: 'input:checked, [aria-checked="true"]',
    selected: '[aria-selected="true"]',
    expanded: '[aria-expanded="true"]',
    focused: ":focus",
  }).flatMap(([state, selector]) => (element.matches(selector) ? [state] : []));

/** @param {string} css With `rgb()` as hex, which is shorter and what people write. */
const hex = (css) =>
  css.replace(/rgba?\(([^)]*)\)/g, (_all, channels) => {
    const [r, g, b, alpha] = channels.split(",").map(Number);
    const bytes = alpha === undefined ? [r, g, b] : [r, g, b, Math.round(alpha * 255)];
    return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  });

/** @param {Drawn} drawn */
function styleOf({ style, rect, element }) {
  /** @param {number} px */
  const tidy = (px) => Math.round(px * 10) / 10;
  const family = style.fontFamily.split(",")[0].replaceAll('"', "");
  const sides = ["top", "right", "bottom", "left"].filter(
    (side) => style.getPropertyValue(`border-${side}-width`) !== "0px",
  );
  return {
    selector:
      element.localName +
      (element.id
        ? `#${element.id}`
        : [...element.classList]
            .slice(0, 2)
            .map((name) => `.${name}`)
            .join("")),
    size: `${tidy(rect.right - rect.left)}x${tidy(rect.bottom - rect.top)}`,
    padding: style.padding,
    margin: style.margin,
    font: `${style.fontWeight} ${style.fontSize}/${style.lineHeight} ${family}`,
    color: hex(style.color),
    background:
      style.backgroundImage === "none" ? hex(style.backgroundColor) : hex(style.backgroundImage).slice(0, 100),
    border: hex(style.border || sides.map((side) => `${side} ${style.getPropertyValue(`border-${side}`)}`).join(", ")),
    radius: style.borderRadius,
    shadow: hex(style.boxShadow),
    gap: style.gap,
  };
}

/** @param {Drawn} drawn Whether some of its text is cut off by a box that cannot be scrolled. */
function isCutOff(drawn) {
  const range = document.createRange();
  return drawn.words.some((node) => {
    range.selectNodeContents(node);
    const text = drawn.place(range.getBoundingClientRect());
    // Glyph boxes are taller than a tight line, so a little may go at the top and bottom.
    const slack = parseFloat(drawn.style.fontSize) * 0.4;
    for (let box = /** @type {Drawn | null} */ (drawn); box?.parent; box = box.parent) {
      const { rect, style } = box;
      if (/auto|scroll/.test(style.overflow)) return false;
      if (style.display !== "inline" && style.display !== "contents") {
        if (style.overflowX !== "visible" && (text.right > rect.right + 1 || text.left < rect.left - 1)) return true;
        if (style.overflowY !== "visible" && (text.bottom > rect.bottom + slack || text.top < rect.top - slack))
          return true;
      }
      if (style.position === "fixed" || style.position === "absolute") return false;
    }
    return false;
  });
}

/** @param {Framing} framing */
function inspect(framing) {
  const area = measureArea(framing);
  const bounds = { left: area.x, top: area.y, right: area.x + area.width, bottom: area.y + area.height };
  const styled = framing.crop === "element" || framing.isDemo;
  const root = document.scrollingElement ?? document.documentElement;
  const overflow = root.scrollWidth - root.clientWidth;
  /** @type {object[]} */
  const elements = [];
  /** @type {string[]} */
  const clipped = [];
  const dialogs = [...document.querySelectorAll(':modal, [aria-modal="true"], [role$="dialog"]')];
  const hasLayers = dialogs.some((dialog) => dialog.checkVisibility());
  let [unlisted, widest] = [0, ""];

  walk((drawn) => {
    const { element, parent } = drawn;
    if (
      overflow > 1 &&
      !widest &&
      drawn.rect.right > root.clientWidth + 1 &&
      drawn.visibleIn(EVERYWHERE)?.right === drawn.rect.right
    ) {
      widest = styleOf(drawn).selector;
    }
    const visible = drawn.visibleIn(bounds) ?? (drawn.isHiddenToggle ? parent?.visibleIn(bounds) : null);
    if (!visible) return void (drawn.spoken = parent?.spoken ?? false);
    const { role } = drawn;
    const inline = drawn.style.display === "inline";
    const inLabel = parent !== null && parent.spoken && (inline || isInsideLabel(parent));
    const speaks = drawn.words.length > 0;
    const isBox =
      styled && !isStage(drawn) && (drawn.paints || drawn.style.padding !== "0px" || drawn.style.gap !== "normal");
    // A container of the selected element only shows behind it.
    const surrounds =
      framing.crop === "element" &&
      !speaks &&
      (drawn.rect.left < bounds.left - 1 ||
        drawn.rect.top < bounds.top - 1 ||
        drawn.rect.right > bounds.right + 1 ||
        drawn.rect.bottom > bounds.bottom + 1);
    const emptyCell = !speaks && /^(cell|listitem|columnheader)$/.test(role ?? "") && !label(drawn, role);
    drawn.spoken = inLabel;
    if (speaks && clipped.length < 20 && isCutOff(drawn)) clipped.push(label(drawn, undefined));
    const looksDifferent =
      styled &&
      speaks &&
      parent !== null &&
      ["color", "font"].some((name) => drawn.style.getPropertyValue(name) !== parent.style.getPropertyValue(name));
    if (surrounds || !((role && !emptyCell) || isBox || (speaks && !inLabel) || looksDifferent)) return;
    const covered = hasLayers && drawn.isCovered(visible);
    if (covered && framing.crop === "element") return;
    if (elements.length === MAX_ELEMENTS) return void unlisted++;
    const text = role || speaks ? label(drawn, role) : "";
    drawn.spoken ||= Boolean(role || speaks);
    const { left, top, right, bottom } = visible;
    elements.push({
      id: `e${elements.length + 1}`,
      role: role ?? (speaks ? "text" : "box"),
      text,
      box: [left - area.x, top - area.y, right - area.x, bottom - area.y].map((px) => Math.round(px * framing.scale)),
      states: [...(role ? states(element) : []), ...(covered ? ["covered"] : [])],
      style: styled ? styleOf(drawn) : null,
    });
  });
  return {
    area,
    elements,
    unlisted,
    clipped,
    overflow,
    widest,
    buildError: buildError(),
    title: document.title.slice(0, 200).toWellFormed(),
    scripted: document.scripts.length > 0,
  };
}

/** What the overlay of a running Vite application says. */
function buildError() {
  const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
  const [file, message] = [".file", ".message-body"].map((part) => overlay?.querySelector(part)?.textContent?.trim());
  return [file, message?.split("\n")[0]].filter(Boolean).join(": ");
}

/** @param {Drawn | null} drawn */
function isInsideLabel(drawn) {
  while (drawn?.spoken && !LABELLED.has(drawn.role ?? "")) drawn = drawn.parent;
  return Boolean(drawn?.spoken);
}

let mutationsAtRest = 0;
Object.assign(activity, {
  /** @type {(patience: Patience, framing: Framing) => Promise<object>} */
  async prepare(patience, framing) {
    const pending = await activity.settle(patience);
    mutationsAtRest = activity.mutations();
    return { pending, area: measureArea(framing) };
  },

  /**
   * Runs beside the screenshot. Observers and lazy loading only act once a frame is drawn, so this is
   * where a page that had seemed still can turn out not to be.
   * @type {(patience: Patience, framing: Framing) => Promise<object>}
   */
  async confirm(patience, framing) {
    await activity.nextFrame();
    const moved = activity.mutations() !== mutationsAtRest || activity.pending(patience.maxDelay) !== null;
    return { moved, ...inspect(framing) };
  },
});
