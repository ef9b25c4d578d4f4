// Package api holds the types that clients and the daemon share.
package api

import (
	"context"
	"encoding/json"
)

// Version is Jumpseat's release. A release build sets it with -ldflags.
var Version = "0.1.0"

// Request headers.
const (
	// SessionHeader names the caller's session.
	SessionHeader = "Jumpseat-Session"
	// ClientHeader holds a Client as URL-encoded JSON.
	ClientHeader = "Jumpseat-Client"
)

// Client describes the program that calls.
type Client struct {
	Session string `json:"-"`
	// Unnamed marks a session that ends with its client.
	Unnamed bool `json:"unnamed,omitempty"`
	// Dir is the caller's working folder.
	Dir string `json:"dir,omitempty"`
	// Browser replaces the default browser for this client.
	Browser string `json:"browser,omitempty"`
	// Executable is the client's JUMPSEAT_BROWSER.
	Executable string `json:"executable,omitempty"`
	Version    string `json:"version,omitempty"`
}

// Caller runs tools for one session.
type Caller interface {
	Call(ctx context.Context, name string, args json.RawMessage) Reply
}

// Reply is the outcome of a tool call, good or bad.
type Reply struct {
	// Text is the whole reply as a model reads it.
	Text    string `json:"text"`
	IsError bool   `json:"is_error"`
	Code    Code   `json:"code,omitempty"`
	Tab     string `json:"tab,omitempty"`
	URL     string `json:"url,omitempty"`
	Title   string `json:"title,omitempty"`
	// Value is a script's result, or the rows of a listing.
	Value json.RawMessage `json:"value,omitempty"`
	// File is the path of what the call saved.
	File  string `json:"file,omitempty"`
	Image *Image `json:"image,omitempty"`
}

// Image is a picture that is small enough for any model.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Status describes the daemon.
type Status struct {
	Running  bool            `json:"running"`
	PID      int             `json:"pid,omitempty"`
	URL      string          `json:"url,omitempty"`
	Version  string          `json:"version,omitempty"`
	Home     string          `json:"home"`
	Sessions int             `json:"sessions"`
	Tabs     int             `json:"tabs"`
	Browsers []BrowserStatus `json:"browsers,omitempty"`
	Problem  string          `json:"problem,omitempty"`
}

// BrowserStatus describes one browser that agents can name.
type BrowserStatus struct {
	Name       string `json:"name"`
	Default    bool   `json:"default,omitempty"`
	Running    bool   `json:"running"`
	PID        int    `json:"pid,omitempty"`
	Product    string `json:"product,omitempty"`
	Executable string `json:"executable,omitempty"`
	Sandbox    bool   `json:"sandbox"`
	Problem    string `json:"problem,omitempty"`
}

// Summary is the state of the browser in one line.
func (b BrowserStatus) Summary() string {
	line := b.Name
	if b.Default {
		line += " (default)"
	}
	switch {
	case b.Problem != "":
		return line + ": " + b.Problem
	case b.Running:
		line += ": running, " + b.Product
	default:
		line += ": starts on first use"
	}
	if !b.Sandbox {
		line += "; no sandbox, because Jumpseat runs as root"
	}
	return line
}
