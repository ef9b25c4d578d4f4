import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, COMMAND_PRIORITY_HIGH, createEditor, KEY_ENTER_COMMAND } from "lexical";

function send(event) {
  event?.preventDefault();
  record("sent", window.text());
  return true;
}

const root = Object.assign(document.getElementById("app"), { contentEditable: "true", role: "textbox", ariaLabel: "Message" });
const editor = createEditor({ onError: (error) => record("error", error) });
editor.setRootElement(root);
registerRichText(editor);
editor.registerCommand(KEY_ENTER_COMMAND, send, COMMAND_PRIORITY_HIGH);
editor.update(() => $getRoot().append(...["Old", "text"].map((line) => $createParagraphNode().append($createTextNode(line)))));
window.text = () =>
  editor.read(() =>
    $getRoot()
      .getChildren()
      .map((block) => block.getTextContent())
      .join("\n"),
  );
