// Package cdp speaks the Chrome DevTools Protocol over any transport.
//
// Commands leave in the order in which they were sent, and sending never
// waits, so input can be pipelined. Events and replies are handled in the order
// in which they arrived: when a reply is in, every earlier event has been seen.
package cdp

import (
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
)

var (
	// ErrClosed is the error of every command once the connection has ended.
	ErrClosed = errors.New("the connection to the browser ended")
	// ErrDetached is the error of every command once its target has gone.
	ErrDetached = errors.New("the target is gone")
)

// Error is the browser's refusal of a command.
type Error struct {
	Method  string `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// Transport carries whole messages.
type Transport interface {
	Read() ([]byte, error)
	Write(message []byte) error
	Close() error
}

type outgoing struct {
	ID      int64  `json:"id"`
	Session string `json:"sessionId,omitempty"`
	Method  string `json:"method"`
	Params  any    `json:"params,omitzero"`
}

type incoming struct {
	ID      int64        `json:"id"`
	Session string       `json:"sessionId"`
	Method  string       `json:"method"`
	Params  jsonv2.Value `json:"params"`
	Result  jsonv2.Value `json:"result"`
	Error   *Error       `json:"error"`
}

// A script makes half a surrogate pair whenever it cuts an emoji.
var lenient = jsonv2.AllowInvalidUTF8(true)

// Decode reads JSON that came from the browser.
func Decode(data []byte, into any) error { return jsonv2.Unmarshal(data, into, lenient) }

// Encode writes JSON for the browser.
func Encode(value any) ([]byte, error) { return jsonv2.Marshal(value, lenient) }

// Conn is one connection to a browser.
type Conn struct {
	transport Transport
	queued    chan struct{}
	done      chan struct{}

	mu       sync.Mutex
	lastID   int64
	queue    [][]byte
	pending  map[int64]*Reply
	sessions map[string]*Session
	closed   bool
}

// NewConn starts to read from the transport.
func NewConn(transport Transport) *Conn {
	c := &Conn{
		transport: transport,
		queued:    make(chan struct{}, 1),
		done:      make(chan struct{}),
		pending:   map[int64]*Reply{},
		sessions:  map[string]*Session{},
	}
	go c.read()
	go c.write()
	return c
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection and fails the commands that are waiting.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	c.closed = true
	_ = c.transport.Close()
	for _, reply := range c.pending {
		reply.finish(nil, ErrClosed)
	}
	clear(c.pending)
	close(c.done)
}

// Session returns the session with this id; the empty id is the browser's own.
func (c *Conn) Session(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[id] == nil {
		c.sessions[id] = &Session{conn: c, id: id}
	}
	return c.sessions[id]
}

func (c *Conn) send(s *Session, method string, params any) *Reply {
	reply := &Reply{session: s, method: method, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	message, err := Encode(outgoing{ID: c.lastID, Session: s.id, Method: method, Params: params})
	switch {
	case err != nil:
		reply.finish(nil, fmt.Errorf("encoding %s: %w", method, err))
	case c.closed:
		reply.finish(nil, ErrClosed)
	case s.detached:
		reply.finish(nil, ErrDetached)
	default:
		c.pending[c.lastID] = reply
		c.queue = append(c.queue, message)
		select {
		case c.queued <- struct{}{}:
		default:
		}
	}
	return reply
}

// write runs apart from the senders so that a stopped browser blocks none of them.
func (c *Conn) write() {
	for {
		select {
		case <-c.done:
			return
		case <-c.queued:
		}
		c.mu.Lock()
		batch := c.queue
		c.queue = nil
		c.mu.Unlock()
		for _, message := range batch {
			if c.transport.Write(message) != nil {
				c.Close()
				return
			}
		}
	}
}

func (c *Conn) read() {
	defer c.Close()
	for {
		data, err := c.transport.Read()
		if err != nil {
			return
		}
		var message incoming
		if Decode(data, &message) == nil {
			c.dispatch(&message)
		}
	}
}

func (c *Conn) dispatch(message *incoming) {
	c.mu.Lock()
	reply := c.pending[message.ID]
	delete(c.pending, message.ID)
	var handler Handler
	if s := c.sessions[message.Session]; s != nil {
		handler = s.handler
	}
	c.mu.Unlock()

	switch {
	case reply != nil && message.Error != nil:
		message.Error.Method = reply.method
		reply.finish(nil, message.Error)
	case reply != nil:
		reply.finish(message.Result, nil)
	case message.Method != "" && handler != nil:
		handler(Event{Method: message.Method, params: message.Params})
	}
}
