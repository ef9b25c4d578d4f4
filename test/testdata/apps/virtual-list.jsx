import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { createRoot } from "react-dom/client";

function List() {
  const pane = useRef(null);
  const list = useVirtualizer({ count: 1000, getScrollElement: () => pane.current, estimateSize: () => 30 });
  return (
    <div ref={pane} style={{ height: 300, overflow: "auto" }}>
      <div style={{ height: list.getTotalSize(), position: "relative" }}>
        {list.getVirtualItems().map(({ index, start }, slot) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: keyed by slot, the same elements show other rows after a scroll
          <div key={slot} style={{ position: "absolute", height: 30, transform: `translateY(${start}px)` }}>
            Row {index}{" "}
            <button type="button" onClick={() => record("opened", index)}>
              Open
            </button>
          </div>
        ))}
      </div>
    </div>
  );
}

createRoot(document.getElementById("app")).render(<List />);
