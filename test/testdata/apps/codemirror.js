import { keymap } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";

function send() {
  record("sent", window.text());
  return true;
}

const view = new EditorView({
  doc: "Old\ntext",
  parent: document.getElementById("app"),
  extensions: [
    keymap.of([{ key: "Enter", run: send }]),
    basicSetup,
    EditorView.contentAttributes.of({ "aria-label": "Message" }),
    EditorView.theme({ "&": { height: "300px" } }),
  ],
});
window.text = () => view.state.doc.toString();
