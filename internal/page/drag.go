package page

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/input"

	"jumpseat/internal/api"
	"jumpseat/internal/cdp"
)

const (
	dragMoves  = 8
	maxLingers = 10
	// overshoot is how far a drag goes past the middle of its destination, where a list cannot tell before from after.
	overshoot = 2
)

func (a *action) drag(ctx context.Context, step Step) error {
	// Both ends are found before the button goes down, so that a bad one sends no input.
	var destination element
	err := a.withTarget(ctx, step.value(), forPressing, func(e element) error {
		destination = e
		_, err := a.pointFor(ctx, step.value(), e, expectNothing)
		return err
	})
	if err != nil {
		return about(step.value(), err)
	}
	var from point
	err = a.withTarget(ctx, step.Target, forPressing, func(e element) (err error) {
		if from, err = a.pointFor(ctx, step.Target, e, expectPress); err != nil {
			return err
		}
		a.moveTo(from)
		err = a.deliver(ctx, e, a.mouse(input.DispatchMouseEventTypeMousePressed, from, input.MouseButtonLeft, 1, 1), 0)
		if err != nil {
			a.mouse(input.DispatchMouseEventTypeMouseReleased, from, input.MouseButtonLeft, 0, 0)
		}
		return err
	})
	if err != nil {
		return err
	}
	a.update(func() { a.dragged = nil })
	cdp.Send(a.main, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Send(a.main, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: false})
	return about(step.value(), (&dragging{action: a, at: from}).to(ctx, step.value(), destination))
}

// dragging is a held button: a pointer drag, until the page turns it into HTML drag and drop.
type dragging struct {
	*action
	at   point
	data *input.DragData
}

func (d *dragging) event(kind input.DispatchDragEventType) inputReply {
	return cdp.Send(d.main, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: d.at.X, Y: d.at.Y, Data: d.data})
}

func (d *dragging) move(ctx context.Context, to point) (err error) {
	d.at = to
	if d.data == nil {
		_, err = await(ctx, d.Page, d.mouse(input.DispatchMouseEventTypeMouseMoved, to, input.MouseButtonLeft, 1, 0))
		if d.data = locked(d.Page, func() *input.DragData { return d.dragged }); d.data == nil {
			return err
		}
		d.event(input.DispatchDragEventTypeDragEnter)
	}
	if _, err = await(ctx, d.Page, d.event(input.DispatchDragEventTypeDragOver)); err != nil {
		return err
	}
	return d.inMainDocument(ctx, func(main *document) error { return main.run(ctx, "frames", 1) })
}

// linger stays over the destination until the page is at rest, since a list ignores the pointer while its items make way.
func (d *dragging) linger(ctx context.Context, doc *document) error {
	for range maxLingers {
		still, err := call[bool](ctx, doc, "linger")
		if err == nil {
			err = d.move(ctx, d.at)
		}
		if err != nil || still {
			return err
		}
	}
	return nil
}

func (d *dragging) to(ctx context.Context, target string, destination element) (err error) {
	// The drag must start before the page scrolls away under it.
	to, inPlace := d.at, false
	if named := ParseTarget(target).Point; named != nil {
		to, err = d.inViewport(ctx, *named)
		inPlace = true
	} else if at, aimErr := call[*aim](ctx, destination.doc, "aimInPlace", destination.id); aimErr == nil && at != nil && destination.doc.parent == nil {
		to, inPlace = at.point, true
	}
	if !inPlace {
		for _, offset := range []float64{4, 6} {
			err = d.move(ctx, point{d.at.X + offset, d.at.Y + offset})
		}
		if err == nil {
			to, err = d.aimAt(ctx, destination, expectNothing)
		}
	}
	from := d.at
	if ParseTarget(target).Point == nil {
		to.X += math.Copysign(overshoot, to.X-from.X)
		to.Y += math.Copysign(overshoot, to.Y-from.Y)
	}
	for i := 1; i <= dragMoves && err == nil; i++ {
		// The first move is short, so that it starts on the source.
		part := min(float64(i*i)/(dragMoves*dragMoves), 1)
		err = d.move(ctx, point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part})
	}
	if err == nil {
		err = d.linger(ctx, destination.doc)
	}
	if err != nil {
		d.at = from
	}
	if d.data != nil && err == nil && ParseTarget(target).Point == nil {
		if taken, _ := call[bool](ctx, destination.doc, "takesDrop"); !taken {
			err = api.Errorf(api.Rejected, "does not accept what was dragged, so nothing was dropped")
		}
	}
	switch {
	case d.data != nil && err == nil:
		d.event(input.DispatchDragEventTypeDrop)
	case d.data != nil:
		d.event(input.DispatchDragEventTypeDragCancel)
	}
	released := d.deliver(ctx, element{}, d.mouse(input.DispatchMouseEventTypeMouseReleased, d.at, input.MouseButtonLeft, 0, 1), 0)
	if err != nil {
		return err
	}
	return released
}
