// Image maps, whose areas have no boxes of their own.

export function areasOf(image: HTMLImageElement): HTMLAreaElement[] {
  const root = image.getRootNode() as ParentNode;
  return [...root.querySelectorAll<HTMLAreaElement>(`map[name="${CSS.escape(image.useMap.slice(1))}"] area[href]`)];
}

export function imageOf(area: HTMLAreaElement): HTMLImageElement | null {
  const root = area.getRootNode() as ParentNode;
  return root.querySelector(`img[usemap="#${CSS.escape(area.closest("map")?.name ?? "")}"]`);
}

/** The box around an area's shape. */
export function boxOfArea(area: HTMLAreaElement): DOMRect[] {
  const image = imageOf(area)?.getBoundingClientRect();
  if (!image) return [];
  let numbers = area.coords.split(/[\s,]+/).map(Number);
  const [x = 0, y = 0, radius = 0] = numbers;
  if (area.shape.startsWith("circ")) numbers = [x - radius, y - radius, x + radius, y + radius];
  if (numbers.length < 4) return [image];
  const xs = numbers.filter((_, i) => i % 2 === 0);
  const ys = numbers.filter((_, i) => i % 2 === 1);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(image.left + left, image.top + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}
