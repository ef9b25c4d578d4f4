// Turns the result of an agent's script into bounded, plain data. Unlike the
// rest, this runs in the page's own world, where the result lives.

const maxDepth = 20;

// biome-ignore lint/correctness/noUnusedVariables: eval.go appends the call
function serialize(result: unknown, budget: number): unknown {
  let left = budget;
  const path: object[] = [];

  function text(value: string): string {
    const kept = value.length > left ? `${value.substring(0, left)}… (${value.length} characters)` : value;
    left -= value.length + 2;
    return kept;
  }

  function list(items: Iterable<unknown>): unknown[] {
    const out: unknown[] = [];
    for (const item of items) {
      out[out.length] = left > 0 ? visit(item) : "… (cut)";
      if (out[out.length - 1] === "… (cut)") break;
    }
    return out;
  }

  function fields(value: object): Record<string, unknown> {
    const out: Record<string, unknown> = {};
    for (const key in value) {
      if (left <= 0) return { ...out, "…": "(cut)" };
      left -= key.length + 3;
      try {
        const field = (value as Record<string, unknown>)[key];
        if (typeof field !== "function" && field !== undefined) out[key] = visit(field);
      } catch {
        out[key] = "(unreadable)";
      }
    }
    return out;
  }

  function object(value: object): unknown {
    if (value instanceof Element)
      return text(`<${value.localName}${value.id ? `#${value.id}` : ""}> ${(value.textContent ?? "").trim().slice(0, 100)}`);
    if (value instanceof Node) return text(value.nodeValue ?? value.nodeName);
    if (value === window) return "(window)";
    if (value instanceof Error || value instanceof RegExp) return text(`${value}`);
    if (value instanceof Map) return list(value);
    if (Symbol.iterator in value) return list(value as Iterable<unknown>);
    if ("toJSON" in value && typeof value.toJSON === "function") return visit(value.toJSON());
    return fields(value);
  }

  function visit(value: unknown): unknown {
    left -= 2;
    if (typeof value === "string") return text(value);
    if (typeof value === "number") return value - value === 0 ? value : `${value}`;
    if (value === null || value === undefined || typeof value === "boolean") return value ?? null;
    if (typeof value !== "object") return text(typeof value === "function" ? "(function)" : value.toString());
    for (let i = 0; i < path.length; i++) if (path[i] === value) return "(circular)";
    if (path.length >= maxDepth) return "(too deep)";
    path[path.length] = value;
    const out = object(value);
    path.length--;
    return out;
  }

  return visit(result);
}
