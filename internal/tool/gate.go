package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"jumpseat/internal/api"
	"jumpseat/internal/browser"
	"jumpseat/internal/cdp"
	"jumpseat/internal/files"
	"jumpseat/internal/page"
	"jumpseat/internal/session"
)

const defaultTimeout = 30

// Gate is the one way to a tool, for every client.
type Gate struct {
	Sessions *session.Manager
	Browsers *browser.Pool
}

// call is one call on its way through a tool.
type call struct {
	gate    *Gate
	client  api.Client
	session *session.Session
	reply
}

// Call runs a tool. Every failure is a reply too.
func (g *Gate) Call(ctx context.Context, client api.Client, name string, args json.RawMessage) api.Reply {
	start := time.Now()
	c := &call{gate: g, client: client}
	if err := c.run(ctx, name, args); err != nil {
		c.fail(err)
	}
	result := c.render()
	// Arguments stay out of the log, since they may hold a password.
	slog.Info("call", "session", client.Session, "tool", name, "tab", result.Tab, "outcome", cmp.Or(string(result.Code), "ok"), "took", time.Since(start).Round(100*time.Microsecond))
	return result
}

func (c *call) run(ctx context.Context, name string, args json.RawMessage) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			err = fmt.Errorf("a fault in Jumpseat (%v), traced in daemon.stderr in its home", cause)
		}
	}()
	t := Lookup(name)
	if t == nil {
		return api.Errorf(api.Invalid, "There is no tool %q.", name)
	}
	b, err := t.bind(args)
	if err != nil {
		return err
	}
	if c.session, err = c.gate.Sessions.Enter(c.client); err != nil {
		return err
	}
	if err := c.gate.Browsers.Adopt(c.client.Executable); err != nil {
		return err
	}
	timeout := cmp.Or(b.timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(float64(timeout)*float64(time.Second)))
	defer cancel()
	return explain(b.run(ctx, c), timeout)
}

// explain gives the errors of the plumbing a cause and a next step.
func explain(err error, timeout seconds) error {
	const reopens = " If an action was under way, it may have taken effect. The next call reopens the tab."
	known, isKnown := errors.AsType[*api.Error](err)
	switch {
	case err == nil:
		return nil
	case isKnown && known.Code == api.Gone && strings.HasPrefix(known.Message, "the tab"):
		return api.Errorf(api.Gone, "The call ended because %s.", known.Message)
	case isKnown && known.Code == api.Gone && !strings.HasSuffix(known.Message, "."):
		return api.Errorf(api.Gone, "The call ended because %s.%s", known.Message, reopens)
	case isKnown && known.Code == api.Internal && !strings.HasSuffix(known.Message, "."):
		return &api.Error{Code: known.Code, Message: "The page " + known.Message + ".", Evidence: known.Evidence}
	case isKnown:
		return known
	case errors.Is(err, context.DeadlineExceeded):
		return api.Errorf(api.Timeout, "The page did not answer within %v s. Call again with a longer timeout; if it hangs, browser_open recovers the tab.", timeout)
	case errors.Is(err, context.Canceled):
		return api.Errorf(api.Cancelled, "The call was cancelled.")
	case errors.Is(err, cdp.ErrClosed):
		return api.Errorf(api.Gone, "The call ended because the browser exited.%s", reopens)
	}
	return api.Errorf(api.Internal, "The call failed: %v. Look with browser_snapshot before you try again.", err)
}

func (c *call) workspace() files.Workspace { return c.gate.Sessions.Workspace(c.client.Dir) }

// visit runs a function on a tab's page, and collects what the reply has to say about that tab.
func (c *call) visit(ctx context.Context, tab *session.Tab, intent session.Intent, use func(session.Visit) error) error {
	return tab.Visit(ctx, intent, func(v session.Visit) error {
		c.tab, c.page = tab.ID, v.Page
		if v.Reopened != "" {
			c.say("%s", v.Reopened)
		}
		err := use(v)
		for _, note := range v.TakeNotes() {
			c.say("%s", note.Text)
			c.evidence = append(c.evidence, note.Evidence...)
		}
		if tab.Closed() && c.report != nil && api.Is(err, api.Gone) && c.report.Finished {
			c.page, c.report, err = nil, nil, nil
			c.say("Done. %s", cmp.Or(c.session.TakeLoss(), fmt.Sprintf("Tab %s closed itself.", tab.ID)))
		}
		return err
	})
}

// look runs a function that only observes the tab.
func (c *call) look(ctx context.Context, tab string, targets []string, use func(*page.Page) error) error {
	return c.onTab(ctx, tab, targets, func(v session.Visit) error { return use(v.Page) })
}

// operate runs a function that sends input or code, which must not land on a page that was reopened unseen.
func (c *call) operate(ctx context.Context, tab string, targets []string, use func(*page.Page) error) error {
	return c.onTab(ctx, tab, targets, func(v session.Visit) error {
		if v.Reopened == "" {
			return use(v.Page)
		}
		seen, err := v.Observe(ctx, page.Controls, "")
		if err != nil {
			return err
		}
		c.report = &page.Report{Whole: seen}
		return api.Errorf(api.Stale, "No input was sent. Look at the page as it is now, and act again.")
	})
}

func (c *call) onTab(ctx context.Context, name string, targets []string, use func(session.Visit) error) error {
	tab, err := c.session.Tab(name)
	if err != nil {
		return err
	}
	for _, target := range targets {
		if ref := page.ParseTarget(target).Ref; ref != 0 {
			if owner := c.session.TabWithRef(ref); owner != "" && owner != tab.ID {
				return api.Errorf(api.Stale, "e%d is in tab %s, not in %s, so nothing was done. Pass tab %q.", ref, owner, tab.ID, owner)
			}
		}
	}
	return c.visit(ctx, tab, session.ToUse, use)
}
