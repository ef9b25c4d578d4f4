package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/input"

	"jumpseat/internal/cdp"
	"jumpseat/internal/testbed"
)

// bareClick finds an element's middle and clicks there. It sends no move, which would wait for a frame.
func bareClick(ctx context.Context, bare *testbed.Bare, id string) error {
	var at [2]float64
	middle := fmt.Sprintf(`{ const box = document.getElementById(%q).getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }`, id)
	if err := bare.Eval(ctx, middle, &at); err != nil {
		return err
	}
	event := input.DispatchMouseEventParams{Type: "mousePressed", X: at[0], Y: at[1], Button: "left", ClickCount: 1}
	pressed := cdp.Send(bare.Tab, input.DispatchMouseEvent, event)
	event.Type = "mouseReleased"
	_, releaseErr := cdp.Call(ctx, bare.Tab, input.DispatchMouseEvent, event)
	_, pressErr := pressed.Wait(ctx)
	return errors.Join(pressErr, releaseErr)
}

func bareFill(ctx context.Context, bare *testbed.Bare, id, value string) error {
	var done bool
	if err := bare.Eval(ctx, fmt.Sprintf(`{ const field = document.getElementById(%q); field.focus(); field.select(); true }`, id), &done); err != nil {
		return err
	}
	_, err := cdp.Call(ctx, bare.Tab, input.InsertText, input.InsertTextParams{Text: value})
	return err
}

func bareRead(ctx context.Context, bare *testbed.Bare, outcome string) error {
	text, err := bare.Text(ctx)
	if err != nil {
		return err
	}
	return expect(text, outcome)
}

func bareOpen(ctx context.Context, bare *testbed.Bare, url, outcome string) error {
	if err := bare.Open(ctx, url); err != nil {
		return err
	}
	return bareRead(ctx, bare, outcome)
}
