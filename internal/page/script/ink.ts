// Whether an element's own text can be told from what lies behind it.

import { parentOf } from "./dom";

type Color = [r: number, g: number, b: number, alpha: number];

const minFontSize = 4;
/** Channels closer than this, summed, look the same. */
const minContrast = 24;
const white: Color = [255, 255, 255, 1];

const parsed = new Map<string, Color | null>();
let backgrounds = new Map<Element, Color | null>();

export function forgetBackgrounds(): void {
  backgrounds = new Map();
}

function parse(css: string): Color | null {
  let color = parsed.get(css);
  if (color === undefined) {
    // Painting one pixel turns every colour space into sRGB.
    const numbers = css.startsWith("rgb") ? css.match(/[\d.]+/g)?.map(Number) : paint(css);
    const [r = 0, g = 0, b = 0, alpha = 1] = numbers ?? [];
    color = numbers ? [r, g, b, alpha] : null;
    if (parsed.size < 1000) parsed.set(css, color);
  }
  return color;
}

function paint(css: string): number[] | undefined {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  context.fillStyle = css;
  context.fillRect(0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data].map((value, i) => (i === 3 ? value / 255 : value));
}

/** The plain colour behind an element, or null when it is not known. */
function background(el: Element | null, style?: CSSStyleDeclaration): Color | null {
  if (!el) {
    const dark = getComputedStyle(document.documentElement).colorScheme.includes("dark");
    return window === top && !dark && !document.querySelector("meta[name=color-scheme]") ? white : null;
  }
  let color = backgrounds.get(el);
  if (color === undefined) {
    color = parse((style ?? getComputedStyle(el)).backgroundColor);
    if (color && color[3] < 0.95) color = color[3] === 0 ? background(parentOf(el)) : null;
    backgrounds.set(el, color);
  }
  return color;
}

/** Whether a picture, shadow or other box may lie between the text and its background colour. */
function hasBackdrop(el: Element, style: CSSStyleDeclaration): boolean {
  if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0) return true;
  const box = el.getBoundingClientRect();
  const x = box.left + box.width / 2;
  const y = box.top + box.height / 2;
  for (let at: Element | null = el; at; at = parentOf(at)) {
    const own = getComputedStyle(at);
    if (own.backgroundImage !== "none" || own.mixBlendMode !== "normal") return true;
    for (const pseudo of ["::before", "::after"]) {
      const drawn = getComputedStyle(at, pseudo);
      if (drawn.content !== "none" && drawn.position === "absolute") return true;
    }
    if (parse(own.backgroundColor)?.[3] !== 0) return false;
    const near = [at.previousElementSibling, at.nextElementSibling, at.parentElement?.firstElementChild];
    for (const other of near) {
      if (
        !other ||
        other === at ||
        (getComputedStyle(other).display === "inline" && !other.matches("img,video,canvas,svg,picture"))
      )
        continue;
      const r = other.getBoundingClientRect();
      if (r.left < x && x < r.right && r.top < y && y < r.bottom) return true;
    }
  }
  return false;
}

export function inkShows(el: Element, style: CSSStyleDeclaration): boolean {
  if (parseFloat(style.fontSize) < minFontSize) return false;
  if (el instanceof SVGElement) return style.fill !== "none" || style.stroke !== "none";
  const ink = parse(style.webkitTextFillColor);
  if (!ink) return true;
  if (ink[3] < 0.06) {
    for (let at: Element | null = el; at; at = parentOf(at)) {
      if (getComputedStyle(at).backgroundClip.includes("text")) return true;
    }
    return false;
  }
  const behind = background(el, style);
  if (!behind) return true;
  const contrast = Math.abs(ink[0] - behind[0]) + Math.abs(ink[1] - behind[1]) + Math.abs(ink[2] - behind[2]);
  return contrast >= minContrast || hasBackdrop(el, style);
}
