package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"jumpseat/internal/page"
	"jumpseat/internal/settings"
)

const (
	storeVersion = 1
	saveDelay    = 300 * time.Millisecond
	tabBlock     = 100
	refBlock     = 5_000
)

// counter issues numbers that are never issued again, even after a crash: it
// stores a ceiling before it gets there, and the next daemon starts from that.
type counter struct{ last, ceiling int }

// next returns a new number, and whether the ceiling has to be stored before it is shown.
func (c *counter) next(block int) (number int, store bool) {
	if c.last++; c.last > c.ceiling {
		c.ceiling, store = c.last+block, true
	}
	return c.last, store
}

type storedState struct {
	Version  int                      `json:"version"`
	LastTab  int                      `json:"last_tab"`
	Sessions map[string]storedSession `json:"sessions"`
}

type storedSession struct {
	Unnamed bool        `json:"unnamed,omitempty"`
	Dir     string      `json:"dir,omitempty"`
	Used    time.Time   `json:"used"`
	LastRef int         `json:"last_ref"`
	Current string      `json:"current,omitempty"`
	Tabs    []storedTab `json:"tabs,omitempty"`
}

type storedTab struct {
	ID        string         `json:"id"`
	Name      string         `json:"name,omitempty"`
	Browser   string         `json:"browser"`
	URL       string         `json:"url,omitempty"`
	Emulation page.Emulation `json:"emulation,omitzero"`
}

// store keeps the sessions in a file, for the daemon that comes next.
type store struct {
	path    string
	manager *Manager

	mu      sync.Mutex
	pending bool
	closed  bool
}

func (st *store) load() error {
	data, err := os.ReadFile(st.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var state storedState
	if err == nil {
		err = json.Unmarshal(data, &state)
	}
	if err == nil && state.Version > storeVersion {
		err = fmt.Errorf("a newer Jumpseat wrote it (version %d)", state.Version)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w; delete it to forget the open tabs, which loses no login", st.path, err)
	}
	m := st.manager
	m.tabIDs = counter{state.LastTab, state.LastTab}
	for name, stored := range state.Sessions {
		s := &Session{manager: m, name: name, unnamed: stored.Unnamed, dir: stored.Dir, used: stored.Used, refs: counter{stored.LastRef, stored.LastRef}}
		for _, tab := range stored.Tabs {
			t := s.add(tab.ID, tab.Name, tab.Browser)
			t.url, t.emulation, t.lost = tab.URL, tab.Emulation, "Jumpseat was restarted"
			if tab.ID == stored.Current {
				s.current = t
			}
		}
		m.sessions[name] = s
	}
	return nil
}

func (st *store) snapshot(final bool) storedState {
	stored := func(c counter) int {
		if final {
			return c.last
		}
		return c.ceiling
	}
	m := st.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	state := storedState{Version: storeVersion, LastTab: stored(m.tabIDs), Sessions: map[string]storedSession{}}
	for name, s := range m.sessions {
		session := storedSession{Unnamed: s.unnamed, Dir: s.dir, Used: s.used, LastRef: stored(s.refs)}
		for _, t := range s.tabs {
			tab := storedTab{t.ID, t.name, t.Browser, t.url, t.emulation}
			if t.Browser == settings.Private || page.Redact(t.url) != t.url {
				tab.URL = ""
			}
			if session.Tabs = append(session.Tabs, tab); t == s.current {
				session.Current = t.ID
			}
		}
		state.Sessions[name] = session
	}
	return state
}

func (st *store) write(final bool) error {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.closed {
		return nil
	}
	st.pending, st.closed = false, final
	data, err := json.Marshal(st.snapshot(final))
	if err != nil {
		return err
	}
	return atomic.WriteFile(st.path, bytes.NewReader(data))
}

func (st *store) save() {
	if err := st.write(false); err != nil {
		slog.Error("saving sessions", "error", err)
	}
}

func (st *store) saveSoon() {
	st.mu.Lock()
	defer st.mu.Unlock()
	if !st.pending {
		st.pending = true
		time.AfterFunc(saveDelay, st.save)
	}
}

func (st *store) close() error { return st.write(true) }
