package cdp

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	proto "github.com/chromedp/cdproto/cdp"
)

var echo = proto.Command[proto.Empty, string]{Method: "Test.echo"}

// scripted returns a connection whose browser says what is written to the writer.
func scripted(t testing.TB) (*Conn, io.WriteCloser) {
	replies, browser := io.Pipe()
	ignored, commands := io.Pipe()
	go io.Copy(io.Discard, ignored) //nolint:errcheck // it ends with the connection
	conn := NewConn(NewPipe(replies, commands))
	t.Cleanup(conn.Close)
	return conn, browser
}

func TestEventsComeBeforeTheReplyThatFollowsThem(t *testing.T) {
	conn, browser := scripted(t)
	s := conn.Session("s")
	var events []string
	s.Handle(func(event Event) { events = append(events, event.Method) })
	answered, detached, cut := Send(s, echo, proto.Empty{}), Send(s, echo, proto.Empty{}), Send(conn.Session(""), echo, proto.Empty{})
	_, _ = io.WriteString(browser, `{"sessionId":"s","method":"B","new":1}`+"\x00garbage\x00"+`{"sessionId":"s","method":"A"}`+"\x00"+`{"id":1,"result":"half \ud83d"}`+"\x00")

	if text, err := answered.Wait(t.Context()); text != "half \ufffd" || err != nil || !slices.Equal(events, []string{"B", "A"}) {
		t.Errorf("%q, %v after %v", text, err, events)
	}
	s.Forget()
	if _, err := detached.Wait(t.Context()); !errors.Is(err, ErrDetached) {
		t.Error(err)
	}
	_ = browser.Close()
	if _, err := cut.Wait(t.Context()); !errors.Is(err, ErrClosed) {
		t.Error(err)
	}
}

func FuzzNoCommandIsLeftWaiting(f *testing.F) {
	for _, seed := range []string{`{"id":1,"error":{"code":1}}`, "{\"id\":1}\x00{\"id\":1}", `{"id":"1"}`, ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, said []byte) {
		conn, browser := scripted(t)
		pending := Send(conn.Session(""), echo, proto.Empty{})
		_, _ = io.Copy(browser, bytes.NewReader(append(said, 0)))
		_ = browser.Close()
		<-conn.Done()
		select {
		case <-pending.Done():
		default:
			t.Error("the command still waits")
		}
	})
}
