package page

import (
	"context"
	"strings"
	"unicode/utf8"
)

// An editor keeps its own selection, so only keys move it. Unlike Control+End, these work on every system.
const (
	selectAll  = "Control+A"
	caretToEnd = "ArrowRight"
)

// needsPaste reports whether an editor would take some of the text for a command: to send, or to indent.
func needsPaste(text string) bool { return strings.ContainsAny(text, "\n\t") }

func (a *action) fillEditor(ctx context.Context, f filled) error {
	err := a.deliver(ctx, f.element, a.sendKeys(selectAll), 0)
	switch {
	case err != nil:
	case needsPaste(f.want) || utf8.RuneCountInString(f.want) == 1:
		// A lone bracket would be taken as typed, and put around the selection.
		err = a.paste(ctx, f.element, f.want)
	default:
		err = a.replaceText(ctx, element{}, f.want)
	}
	if err != nil {
		return err
	}
	return a.expectInEditor(ctx, f)
}

func (a *action) typeIntoEditor(ctx context.Context, f filled) (err error) {
	guarded := f.element
	if !f.before.Focused {
		if err := a.deliver(ctx, guarded, a.sendKeys(selectAll), 0); err != nil {
			return err
		}
		if err := a.deliver(ctx, element{}, a.sendKeys(caretToEnd), 0); err != nil {
			return err
		}
		guarded = element{}
	}
	if needsPaste(f.want) {
		err = a.paste(ctx, f.element, f.want)
	} else {
		err = a.typeKeys(ctx, guarded, f.want)
	}
	if err != nil {
		return err
	}
	return a.expectInEditor(ctx, f)
}

// paste offers the text as a paste, and inserts it if no script takes that.
func (a *action) paste(ctx context.Context, e element, text string) error {
	a.sent(true)
	rest, err := call[string](ctx, e.doc, "paste", e.id, text)
	if interrupted(err) {
		return nil
	}
	if err != nil || rest == "" {
		return err
	}
	return a.deliver(ctx, element{}, a.insertText(rest), 0)
}

// expectInEditor has the text read back with the other fields, unless the editor draws only a part of it and vouches for the whole.
func (a *action) expectInEditor(ctx context.Context, f filled) error {
	a.typed = true
	a.expect(f)
	drawn, err := call[[]*string](ctx, f.doc, "readBack", []int{f.id})
	if err == nil && drawn[0] != nil && !f.isHeldBy(*drawn[0]) {
		var whole *string
		if whole, err = a.copyAll(ctx, f.element); whole != nil && *whole != *drawn[0] && f.endsModel(*whole) {
			a.fills = a.fills[:len(a.fills)-1]
		}
	}
	if interrupted(err) {
		return nil
	}
	return err
}

func (f filled) endsModel(whole string) bool {
	return whole == f.want || f.appended && strings.HasSuffix(whole, f.want)
}

// copyAll asks the editor for all its text, and leaves the caret at the end. It returns nil if no script answers.
func (a *action) copyAll(ctx context.Context, e element) (*string, error) {
	if _, err := await(ctx, a.Page, a.sendKeys(selectAll)); err != nil {
		return nil, err
	}
	whole, err := call[*string](ctx, e.doc, "copy", e.id)
	if err == nil {
		_, err = await(ctx, a.Page, a.sendKeys(caretToEnd))
	}
	return whole, err
}

// isInserted reports whether got is the earlier text with exactly this text put in, at a caret or over a selection.
func isInserted(got, earlier, text string) bool {
	for at := 0; got != earlier && at+len(text) <= len(got); at++ {
		head, rest := got[:at], got[at:]
		tail, found := strings.CutPrefix(rest, text)
		if found && strings.HasPrefix(earlier, head) && strings.HasSuffix(earlier[at:], tail) {
			return true
		}
	}
	return false
}
