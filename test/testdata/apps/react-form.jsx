import { useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [state, setState] = useState({
    name: "Old",
    notes: "Old",
    size: "s",
    gift: false,
    ship: "post",
    day: "",
    volume: "1",
    count: "7",
  });
  window.state = state;
  const set = (key, value) => setState((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({ value: state[key], onChange: (event) => set(key, event.target.value) });
  const radio = (value) => ({ checked: state.ship === value, onChange: () => set("ship", value) });
  return (
    <form>
      <label>
        Name <input {...bind("name")} />
      </label>
      <label>
        Notes <textarea {...bind("notes")} />
      </label>
      <label>
        Size{" "}
        <select {...bind("size")}>
          <option value="s">Small</option>
          <option value="l">Large</option>
        </select>
      </label>
      <label>
        <input type="checkbox" checked={state.gift} onChange={(event) => set("gift", event.target.checked)} /> Gift
      </label>
      <label>
        <input type="radio" {...radio("post")} /> Post
      </label>
      <label>
        <input type="radio" {...radio("courier")} /> Courier
      </label>
      <label>
        Day <input type="date" {...bind("day")} />
      </label>
      <label>
        Volume <input type="range" {...bind("volume")} />
      </label>
      <label>
        Count <input type="number" {...bind("count")} />
      </label>
      <label>
        Fixed <input value="Constant" onChange={() => {}} />
      </label>
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Form />);
