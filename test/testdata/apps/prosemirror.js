import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";

function send() {
  record("sent", window.text());
  return true;
}

const doc = schema.node(
  "doc",
  null,
  ["Old", "text"].map((line) => schema.node("paragraph", null, schema.text(line))),
);
const view = new EditorView(document.getElementById("app"), {
  state: EditorState.create({ doc, plugins: [keymap({ Enter: send }), keymap(baseKeymap)] }),
  attributes: { "aria-label": "Message" },
});
window.text = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n");
