// The measurements that a screenshot needs.

import type { Point } from "./aim";
import { elementAt, holds, nextFrame } from "./dom";
import { refMark } from "./lines";
import { current, resolveLoosely } from "./model";
import { Refusal } from "./refusal";

export const capture = {
  corners(id: number): Point[] {
    const box = resolveLoosely(id).getBoundingClientRect();
    if (box.width < 1 || box.height < 1) throw new Refusal("not_found", "is not visible");
    return [box.left, box.right].flatMap((x) => [box.top, box.bottom].map((y) => ({ x, y })));
  },
  revealIfNeeded(id: number): void {
    resolveLoosely(id).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  },
  async geometry(afterFrame: boolean): Promise<object> {
    // Scrolling that is already done is announced only with the next frame.
    if (afterFrame) await nextFrame();
    const view = visualViewport;
    const root = document.scrollingElement ?? document.documentElement;
    const zoomed = view !== null && (view.scale !== 1 || innerWidth - view.width > 30);
    return {
      scroll: { x: (view?.pageLeft ?? 0) - (view?.offsetLeft ?? 0), y: (view?.pageTop ?? 0) - (view?.offsetTop ?? 0) },
      visual: { x: view?.pageLeft ?? 0, y: view?.pageTop ?? 0 },
      // A screenshot includes the scroll bars, which the visual viewport leaves out.
      size: zoomed ? { x: view.width, y: view.height } : { x: innerWidth, y: innerHeight },
      content: { x: root.scrollWidth, y: root.scrollHeight },
      ratio: devicePixelRatio,
      now: performance.now(),
    };
  },
  /** The controls to label in a screenshot, with two corners of each. */
  labels(wholePage: boolean): object {
    const marks: string[] = [];
    const corners: Point[] = [];
    for (const control of current().controls) {
      const box = control.node.el.getClientRects()[0];
      if (!box || control.role === "iframe" || !(wholePage || control.node.inView)) continue;
      const hit = elementAt(box.left + box.width / 2, box.top + box.height / 2);
      if (hit && !holds(control.node.el, hit) && !holds(hit, control.node.el)) continue;
      marks.push(refMark(control.role, control.name, control.id));
      corners.push({ x: box.left, y: box.top }, { x: box.right, y: box.bottom });
    }
    return { marks, corners };
  },
};
