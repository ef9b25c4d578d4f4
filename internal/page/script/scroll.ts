// Choosing what to scroll, and measuring how far it went.

import { covered, type Point, pointsOn, scrollUntil } from "./aim";
import { closest, elementAt, nextFrame } from "./dom";
import { current } from "./model";
import { isScroller, meet, screenArea, scrollWindow } from "./sight";
import { scrollRoom } from "./state";
import { above } from "./tree";

export interface Pane extends Point {
  width: number;
  height: number;
  /** How far it can still go in the direction asked. */
  room: number;
}

let pane: Element | null = null;
let start = { left: 0, top: 0, width: 0, height: 0 };

function root(): Element {
  return document.scrollingElement ?? document.documentElement;
}

function canScroll(el: Element, across: boolean): boolean {
  const slack = across ? el.scrollWidth - scrollWindow(el).width : el.scrollHeight - scrollWindow(el).height;
  const style = getComputedStyle(el);
  return (
    slack > 4 &&
    (el === root() ||
      (el !== document.documentElement &&
        isScroller(across ? style.overflowX : style.overflowY) &&
        !(el === document.body && getComputedStyle(document.documentElement).overflow === "visible")))
  );
}

function visibleArea(el: Element): number {
  const area = meet(el.getBoundingClientRect(), screenArea());
  return Math.max(0, area.right - area.left) * Math.max(0, area.bottom - area.top);
}

/** Without a target, a person scrolls the open dialog, else the page, else its largest pane. */
function mainPane(across: boolean): Element {
  const tree = current();
  const panes = tree.controls.filter((control) => control.node.scrolls && canScroll(control.el, across));
  const inModal = panes.filter((control) => above(control.node, (node) => node.modal));
  if (inModal.length === 0 && canScroll(root(), across) && (across || root().scrollHeight > scrollWindow(root()).height + 40))
    return root();
  const candidates = (inModal.length > 0 ? inModal : panes).map((control) => control.el);
  return candidates.sort((a, b) => visibleArea(b) - visibleArea(a))[0] ?? root();
}

export function hasPane(across: boolean): boolean {
  return canScroll(mainPane(across), across);
}

export function isPane(el: Element): boolean {
  return canScroll(el, false) || canScroll(el, true);
}

export function startScroll(el: Element | null, across: boolean, forward: boolean): Pane {
  const chosen = el ? (closest(el, (at) => canScroll(at, across)) ?? root()) : mainPane(across);
  const whole = chosen === root();
  const { left, top, right, bottom } = screenArea();
  const grid = [0.5, 0.02, 0.97].flatMap((x) =>
    [0.5, 0.02, 0.97].map((y) => ({ x: left + (right - left) * x, y: top + (bottom - top) * y })),
  );
  const points = () => (whole ? grid : pointsOn(chosen));
  // The wheel turns the innermost pane under the pointer, so find a place where that is the one meant.
  const turns = (point: Point): boolean => {
    const hit = elementAt(point.x, point.y);
    return hit !== null && hit.localName !== "iframe" && (closest(hit, (at) => canScroll(at, across)) ?? root()) === chosen;
  };
  const point = whole ? (grid.find(turns) ?? grid[0]) : scrollUntil(chosen, () => points().find(turns));
  if (!point) throw covered(elementAt(points()[0]?.x ?? 0, points()[0]?.y ?? 0));
  pane = chosen;
  start = scrollWindow(chosen);
  const side = across ? (forward ? "right" : "left") : forward ? "below" : "above";
  const room = Number(new RegExp(`(\\d+) px ${side}`).exec(scrollRoom(chosen))?.[1] ?? 0);
  return { x: point.x, y: point.y, width: start.width, height: Math.min(start.height, bottom - top), room };
}

/** Waits for the pane to rest. */
export async function endScroll(expectMove: boolean): Promise<{ moved: number; room: string }> {
  const el = pane ?? root();
  const distance = () => Math.abs(scrollWindow(el).top - start.top) + Math.abs(scrollWindow(el).left - start.left);
  for (let frame = 0, last = -1; frame < 60; frame++) {
    await nextFrame();
    if (distance() === last && (last > 0 || !expectMove || frame > 15)) break;
    last = distance();
  }
  return { moved: Math.round(distance()), room: scrollRoom(el) };
}
