// Page text made safe for the marks that package view reads.

// Control characters would forge our marks; the rest hide or reorder text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: removing them is the point
const unprintable = /[\0-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

export function printable(text: string): string {
  return text.replace(unprintable, "");
}

export function squash(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function quote(text: string): string {
  return JSON.stringify(printable(text));
}

/** The form in which wording is compared. */
export function fold(text: string): string {
  return squash(text).normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}
