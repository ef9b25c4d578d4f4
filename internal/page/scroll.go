package page

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/input"

	"jumpseat/internal/api"
	"jumpseat/internal/cdp"
)

// pageOverlap is how much of a screen one scroll moves, so that a reader keeps their place.
const pageOverlap = 0.85

var scrollValue = regexp.MustCompile(`^(?:to )?(up|down|left|right|top|start|bottom|end)?\s*(?:by )?([-+]?\d+(?:\.\d+)?)?\s*(px|pixels|pages?|screens?)?\s*(up|down|left|right)?$`)

// distance is how far to scroll: some pixels, some screens, or all the way.
type distance struct {
	across, forward bool
	pixels, screens float64
}

func parseDistance(text string) (distance, bool) {
	match := scrollValue.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return distance{}, false
	}
	way := match[1] + match[4]
	amount, _ := strconv.ParseFloat(match[2], 64)
	d := distance{across: way == "left" || way == "right", forward: amount >= 0 && way != "up" && way != "left" && way != "top" && way != "start"}
	switch {
	case way == "top" || way == "start" || way == "bottom" || way == "end":
		d.pixels = math.Inf(1)
	case match[2] == "":
		d.screens = 1
	case strings.HasPrefix(match[3], "pa") || strings.HasPrefix(match[3], "s"):
		d.screens = math.Abs(amount)
	default:
		d.pixels = math.Abs(amount)
	}
	return d, true
}

// IsDistance reports whether text says how far to scroll, and so is no target.
func IsDistance(text string) bool {
	_, ok := parseDistance(text)
	return ok && text != ""
}

type pane struct {
	point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Room   float64 `json:"room"`
}

func (a *action) scroll(ctx context.Context, step Step) error {
	if step.Values == nil && IsDistance(step.Target) {
		step.Target, step.Values = "", []string{step.Target}
	}
	d, ok := parseDistance(step.value())
	if !ok {
		return api.Errorf(api.Invalid, "The value of scroll is up, down, left, right, top, bottom or a number of pixels, not %q. To bring something into view, give it as target.", step.value())
	}
	a.report.scrolled = true
	if step.Target == "" {
		return a.scrollMain(ctx, d)
	}
	return a.withTarget(ctx, step.Target, forPane, func(e element) error {
		if inner := a.documentIn(e); inner != nil && step.value() != "" {
			return a.turnWheel(ctx, element{doc: inner}, d)
		}
		isPane, err := call[bool](ctx, e.doc, "isPane", e.id)
		if err != nil {
			return err
		}
		if isPane || step.value() != "" {
			return a.turnWheel(ctx, e, d)
		}
		a.sent(false)
		if err := e.doc.run(ctx, "reveal", e.id); err != nil {
			return err
		}
		return e.doc.run(ctx, "frames", 2)
	})
}

// documentIn returns the document of an iframe element, and nil for any other.
func (p *Page) documentIn(e element) *document {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.frames[e.doc.frameIDs[e.id]]; f != nil {
		return f.document
	}
	return nil
}

// scrollMain scrolls the page; where that has nothing to scroll, the first frame that has.
func (a *action) scrollMain(ctx context.Context, d distance) error {
	documents, err := a.documents(ctx, false)
	if err != nil {
		return err
	}
	for _, doc := range documents {
		if scrolls, _ := call[bool](ctx, doc, "hasPane", d.across); scrolls {
			return a.turnWheel(ctx, element{doc: doc}, d)
		}
	}
	a.Tell(Note{Text: "Nothing here scrolls that way: the page is all in view."})
	return nil
}

func (a *action) turnWheel(ctx context.Context, e element, d distance) error {
	p, err := call[pane](ctx, e.doc, "startScroll", e.id, d.across, d.forward)
	if err != nil {
		return err
	}
	at, err := a.outward(ctx, e.doc, aim{point: p.point}, false)
	if err != nil {
		return err
	}
	screen := p.Height
	if d.across {
		screen = p.Width
	}
	// More than the pane has room for would spill over to the page around it.
	delta := min(d.pixels+d.screens*screen*pageOverlap, p.Room)
	if !d.forward {
		delta = -delta
	}
	// The browser insists on both deltas, and a zero would be left out of the message.
	const none = math.SmallestNonzeroFloat64
	wheel := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: none, DeltaY: delta}
	if d.across {
		wheel.DeltaX, wheel.DeltaY = delta, none
	}
	if delta != 0 {
		a.moveTo(at)
		if err := a.deliver(ctx, element{}, cdp.Send(a.main, input.DispatchMouseEvent, wheel), 0); err != nil {
			return err
		}
		a.patient = false
	}
	end, err := call[struct {
		Moved int    `json:"moved"`
		Room  string `json:"room"`
	}](ctx, e.doc, "endScroll", delta != 0)
	switch {
	case err != nil:
		return err
	case end.Moved == 0 && delta != 0:
		return api.Errorf(api.Rejected, "The wheel was turned, but the page held the scrolling back. Close what covers it, or name the pane as target.")
	case math.Abs(delta) >= p.Room:
		// The end of a list is where more gets loaded.
		a.patient, a.typed = delta != 0, true
		a.Tell(Note{Text: fmt.Sprintf("Scrolled %d px, to the end. Room: %s.", end.Moved, cmp.Or(end.Room, "none"))})
	default:
		a.Tell(Note{Text: fmt.Sprintf("Scrolled %d px. Room: %s.", end.Moved, end.Room)})
	}
	return nil
}
