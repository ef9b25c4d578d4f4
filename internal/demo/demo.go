// Package demo buys a mug in a shop of its own, through the real tools.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"time"

	"jumpseat/internal/api"
)

// blueMug finds the button in the right row, as a model would.
var blueMug = regexp.MustCompile(`Blue mug .* \((e\d+)\)`)

// Run makes the purchase, and prints each call and its reply.
func Run(ctx context.Context, caller api.Caller, out io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s := &shop{}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	defer server.Close()      //nolint:errcheck // nothing is lost

	call := func(name, args string) (reply api.Reply) {
		if err != nil {
			return reply
		}
		start := time.Now()
		reply = caller.Call(ctx, name, json.RawMessage(args))
		if reply.IsError {
			err = errors.New(reply.Text)
		} else {
			_, err = fmt.Fprintf(out, "→ %s %s\n%s\n(%d ms)\n\n", name, args, reply.Text, time.Since(start).Milliseconds())
		}
		return reply
	}
	shown := call("browser_open", fmt.Sprintf(`{"url":%q,"browser":"private"}`, listener.Addr()))
	if button := blueMug.FindStringSubmatch(shown.Text); button != nil {
		call("browser_act", fmt.Sprintf(`{"steps":[{"do":"click","target":%q}]}`, button[1]))
	}
	call("browser_act", `{"steps":[{"do":"click","target":"Cart"}]}`)
	call("browser_act", `{"steps":[
  {"do":"fill","target":"Name","value":"Ada"},
  {"do":"fill","target":"Email","value":"ada@example.com"},
  {"do":"select","target":"Country","value":"Austria"},
  {"do":"check","target":"Gift wrap"},
  {"do":"click","target":"Place order"}]}`)
	call("browser_tabs", `{"action":"close","tab":"all"}`)
	if err != nil {
		return err
	}
	placed := s.placed()
	if placed == nil || len(placed.Mugs) != 1 {
		return fmt.Errorf("the shop did not record an order of one mug, but %+v", placed)
	}
	_, err = fmt.Fprintf(out, "The shop recorded the order: %s for %s <%s>, to %s, gift wrap %v.\n", placed.Mugs[0].Name, placed.Name, placed.Email, placed.Country, placed.GiftWrap)
	return err
}
