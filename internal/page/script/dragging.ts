import { pause } from "./dom";

/** Longer than the interval at which browsers repeat dragover, and pages poll for what a pointer is over. */
const lingerTime = 60;

function isAnimating(): boolean {
  return document
    .getAnimations()
    .some((animation) => animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) < Infinity);
}

/** Waits a moment, and says whether the page was at rest throughout. */
export async function linger(): Promise<boolean> {
  const before = isAnimating();
  await pause(lingerTime);
  return !before && !isAnimating();
}
