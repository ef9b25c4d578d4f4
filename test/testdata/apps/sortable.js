import Sortable from "sortablejs";

const list = (names) => `<ul>${names.map((name) => `<li data-id="${name}" style="padding: 12px">${name}</li>`).join("")}</ul>`;
const app = document.getElementById("app");
app.style.cssText = "display: grid; grid-template-columns: 300px 300px; align-items: start";
app.innerHTML = list(["Apple", "Banana", "Cherry", "Date"]) + list(["Fig"]);

const forceFallback = location.search === "?pointer";
const lists = [...app.children].map((el) => Sortable.create(el, { group: "fruit", animation: 150, forceFallback, onEnd }));

function onEnd() {
  record(lists.map((each) => each.toArray()).join(" | "));
}
