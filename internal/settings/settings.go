// Package settings reads the settings file, which people edit by hand.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jumpseat/internal/api"
)

// The browsers that need no entry.
const (
	Managed = "managed"
	Private = "private"
)

const (
	version     = 1
	defaultIdle = 10 * time.Minute
)

// Settings holds what differs from the defaults.
type Settings struct {
	Version        int                `json:"version"`
	DefaultBrowser string             `json:"default_browser,omitempty"`
	Browsers       map[string]Browser `json:"browsers,omitempty"`
}

// Browser is one entry of "browsers".
type Browser struct {
	Kind   string   `json:"kind,omitempty"`
	Path   string   `json:"path,omitempty"`
	Args   []string `json:"args,omitempty"`
	Headed bool     `json:"headed,omitempty"`
	Idle   string   `json:"idle,omitempty"`
}

// IdleTime is how long the browser may go unused before it closes.
func (b Browser) IdleTime() time.Duration {
	if idle, err := time.ParseDuration(b.Idle); err == nil {
		return idle
	}
	return defaultIdle
}

// BrowserNames lists the browsers that an agent can choose.
func (s *Settings) BrowserNames() []string {
	names := []string{Managed, Private}
	for _, name := range slices.Sorted(maps.Keys(s.Browsers)) {
		if name != Managed {
			names = append(names, name)
		}
	}
	return names
}

// Default is the name of the browser in which tabs open.
func (s *Settings) Default() string {
	if s.DefaultBrowser == "" {
		return Managed
	}
	return s.DefaultBrowser
}

var browserName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

func (s *Settings) check() error {
	if s.Version > version {
		return fmt.Errorf("it has version %d, and this Jumpseat reads up to %d", s.Version, version)
	}
	for name, browser := range s.Browsers {
		if !browserName.MatchString(name) || name == Private {
			return fmt.Errorf("%q cannot name a browser: use letters, digits and dashes, and not %q", name, Private)
		}
		if browser.Kind != "" && !strings.EqualFold(browser.Kind, Managed) {
			return fmt.Errorf("browser %q has the kind %q, and only %q is supported", name, browser.Kind, Managed)
		}
		if idle, err := time.ParseDuration(browser.Idle); browser.Idle != "" && (err != nil || idle <= 0) {
			return fmt.Errorf(`browser %q has the idle time %q; write it like "30m"`, name, browser.Idle)
		}
	}
	if !slices.Contains(s.BrowserNames(), s.Default()) {
		return fmt.Errorf("default_browser is %q, which is none of %s", s.Default(), strings.Join(s.BrowserNames(), ", "))
	}
	return nil
}

// Parse reads settings, allowing comments, trailing commas and a byte-order mark.
func Parse(data []byte) (*Settings, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	settings := &Settings{Version: version}
	if len(bytes.TrimSpace(data)) == 0 {
		return settings, nil
	}
	if data, err = hujson.Standardize(append(data, '\n')); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(settings); err != nil {
		return nil, err
	}
	return settings, settings.check()
}

// File is the settings file. Edits apply from the next call on.
type File struct {
	Path string

	mu   sync.Mutex
	data []byte
	last *Settings
}

// Load returns the settings as they are now.
func (f *File) Load() (*Settings, error) {
	data, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil && (f.last == nil || !bytes.Equal(data, f.data)) {
		var parsed *Settings
		if parsed, err = Parse(data); err == nil {
			f.data, f.last = data, parsed
		}
	}
	if err != nil {
		return nil, api.Errorf(api.Unavailable, "%s cannot be used: %v. Correct the file; no restart is needed.", f.Path, err)
	}
	return f.last, nil
}
