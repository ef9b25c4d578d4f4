// The last check: as real input arrives, before any listener of the page, it
// either hits the intended element or is swallowed.

import { covered, reachesWidget } from "./aim";
import { elementAt, focused, holds, pause } from "./dom";
import { noteAction } from "./identity";
import { resolve, type Target } from "./model";
import { Refusal } from "./refusal";

/** "none" is for the frames around the target, which no press should reach. */
export type Expected = "press" | "click" | "keys" | "none";

interface Guard {
  target: Target | null;
  expected: Expected;
  until: number;
  arrived: boolean;
  clicked: boolean;
  refusal: Refusal | null;
}

const lifetime = 10_000;
const pointerEvents = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const keyEvents = ["keydown", "keypress", "beforeinput", "keyup"];

let guard: Guard | null = null;

function check(active: Guard, event: Event): void {
  if (!active.target) throw covered(event.target instanceof Element ? event.target : null);
  if (active.expected === "keys") {
    if (!active.arrived && !holds(active.target.el, focused())) throw new Refusal("blocked", "lost the focus to another element");
    active.arrived = true;
  } else if (event instanceof MouseEvent && !active.arrived) {
    active.target = resolve(active.target.id);
    const hit = elementAt(event.clientX, event.clientY);
    if (!reachesWidget(active.target, hit)) throw covered(hit);
    active.arrived = true;
  } else if (event.type === "click" && !active.clicked) {
    active.clicked = !hasBecomeAnother(active.target, event);
    if (!active.clicked) throw new Refusal("stale", "became something else between press and release");
    noteAction(active.target.face);
  }
}

function hasBecomeAnother(target: Target, event: Event): boolean {
  if (target.role === "" || !(event instanceof MouseEvent) || !holds(target.face, elementAt(event.clientX, event.clientY)))
    return false;
  try {
    return resolve(target.id).el !== target.el;
  } catch {
    return true;
  }
}

function inspect(event: Event): void {
  const active = guard;
  if (!active || !event.isTrusted || performance.now() > active.until) return;
  if (keyEvents.includes(event.type) !== (active.expected === "keys")) return;
  if (!active.refusal) {
    try {
      check(active, event);
    } catch (error) {
      active.refusal = error instanceof Refusal ? error : new Refusal("blocked", "could not be checked as the input arrived");
    }
  }
  if (active.refusal) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** Adding the same listener again does nothing, except after document.open(), which removes them all. */
export function listenFirst(): void {
  for (const type of [...pointerEvents, ...keyEvents]) addEventListener(type, inspect, true);
}

export function arm(target: Target | null, expected: Expected): void {
  listenFirst();
  guard = { target, expected, until: performance.now() + lifetime, arrived: false, clicked: false, refusal: null };
}

export function disarm(): void {
  guard = null;
}

/** Ends the guard, and throws unless the input arrived as meant. A tap turns into a click only a moment later. */
export async function verdict(patience: number): Promise<void> {
  const ended = guard;
  for (const until = performance.now() + patience; ended && !ended.clicked && !ended.refusal && performance.now() < until; )
    await pause(4);
  guard = null;
  if (!ended) return;
  if (ended.refusal) {
    // Once the page has seen the press, trying again would be a second action.
    throw ended.arrived
      ? new Refusal("rejected", `${ended.refusal.message}, so the click was held back`, ended.refusal.evidence)
      : ended.refusal;
  }
  if (!ended.target) return;
  if (!ended.arrived) throw new Refusal("rejected", "was not seen to receive the input. Look at the page before you try again");
  if (ended.expected === "click" && !ended.clicked && !ended.target.face.isConnected && wasRebuilt(ended.target)) {
    throw new Refusal("rejected", "was rebuilt by the page between press and release, so no click fired");
  }
}

function wasRebuilt(target: Target): boolean {
  try {
    return resolve(target.id).el !== target.el;
  } catch {
    return false;
  }
}
