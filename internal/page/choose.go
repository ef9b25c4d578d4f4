package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jumpseat/internal/api"
)

func (a *action) choose(ctx context.Context, step Step) error {
	var widget element
	var state field
	err := a.withTarget(ctx, step.Target, forField, func(e element) (err error) {
		if state, err = call[field](ctx, e.doc, "inspectField", e.id); err != nil {
			return err
		}
		if state.Kind == "select" {
			return a.setValue(ctx, filled{element: e, target: step.Target, before: state}, "selectOptions", step.Values)
		}
		if widget = e; state.Expanded {
			return nil
		}
		return a.clickOn(ctx, Step{Do: "click"}, e)
	})
	if err != nil || state.Kind == "select" {
		return err
	}
	for _, label := range step.Values {
		if err := a.chooseDrawn(ctx, widget, state, label); err != nil {
			return err
		}
	}
	return nil
}

// chooseDrawn picks from an open list that the page draws itself.
func (a *action) chooseDrawn(ctx context.Context, widget element, state field, label string) error {
	offered, err := a.findOption(ctx, widget, state, label)
	if err == nil {
		err = a.withTarget(ctx, "text="+label, forOption, func(e element) error {
			if chosen, _ := call[bool](ctx, e.doc, "isChosen", e.id); chosen {
				return nil
			}
			return a.clickOn(ctx, Step{Do: "click"}, e)
		})
	}
	if api.Is(err, api.NotFound) {
		err = api.Errorf(api.Invalid, "has no such option").With(fmt.Sprintf("options: %q", offered[:min(len(offered), 30)]))
	}
	shown := false
	for end := time.Now().Add(unsureTime); err == nil && !shown && time.Now().Before(end); {
		if shown, err = call[bool](ctx, widget.doc, "showsChoice", widget.id, label); !shown {
			a.pause(ctx, retryPause)
		}
	}
	if interrupted(err) {
		return nil
	}
	if err == nil && !shown {
		return api.Errorf(api.Rejected, "does not show that option as chosen, though it was clicked")
	}
	return err
}

// findOption gets an option on offer, by typing it where the list filters, and returns what was on offer at first.
func (a *action) findOption(ctx context.Context, widget element, state field, label string) (offered []string, err error) {
	for end := time.Now().Add(debounceTime); len(offered) == 0 && err == nil && time.Now().Before(end); {
		if offered, err = call[[]string](ctx, widget.doc, "listOptions"); len(offered) == 0 {
			a.pause(ctx, retryPause)
		}
	}
	if err != nil || state.Kind != "line" || state.ReadOnly || slices.ContainsFunc(offered, func(option string) bool { return strings.EqualFold(option, label) }) {
		return offered, err
	}
	if _, err := call[field](ctx, widget.doc, "startTyping", widget.id, true); err != nil {
		return offered, err
	}
	return offered, a.deliver(ctx, widget, a.insertText(label), 0)
}
