// Package session keeps track of who owns which tab.
package session

import (
	"context"
	"sync"
	"time"

	"jumpseat/internal/api"
	"jumpseat/internal/browser"
	"jumpseat/internal/files"
	"jumpseat/internal/home"
)

const (
	// orphanTime is how long the tabs of an unnamed session outlive its client.
	orphanTime  = 30 * time.Minute
	idleTime    = 24 * time.Hour
	maxSessions = 1_000
	maxName     = 200
)

// Manager holds every session of a daemon.
type Manager struct {
	pool  *browser.Pool
	home  home.Dir
	store *store

	// mu guards the sessions and their tabs too. It is never held while calling a page or a browser.
	mu       sync.Mutex
	sessions map[string]*Session
	// tabIDs counts across sessions, so that a tab keeps its id when it changes hands.
	tabIDs counter
}

// NewManager returns the sessions that the last daemon left. Their tabs reopen when they are used.
func NewManager(dir home.Dir, pool *browser.Pool) (*Manager, error) {
	m := &Manager{pool: pool, home: dir, sessions: map[string]*Session{}}
	m.store = &store{path: dir.Path("sessions.json"), manager: m}
	return m, m.store.load()
}

// Enter returns a client's session, which begins with its first call.
func (m *Manager) Enter(client api.Client) (*Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[client.Session]
	switch {
	case s != nil:
	case client.Session == "" || len(client.Session) > maxName:
		return nil, api.Errorf(api.Invalid, "A session needs a name of 1 to %d bytes. Set --session or JUMPSEAT_SESSION.", maxName)
	case len(m.sessions) >= maxSessions:
		return nil, api.Errorf(api.Limit, "There are %d sessions, which is the limit. Reuse one with --session.", maxSessions)
	default:
		s = &Session{manager: m, name: client.Session, unnamed: client.Unnamed}
		m.sessions[s.name] = s
	}
	s.used, s.dir = time.Now(), client.Dir
	return s, nil
}

// Attach marks a session's client as alive until detach is called.
func (m *Manager) Attach(client api.Client) (detach func(), err error) {
	s, err := m.Enter(client)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.clients++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		s.clients--
		s.used = time.Now()
		if s.orphaned() && len(s.tabs) == 0 && s.refs.last == 0 {
			delete(m.sessions, s.name)
		}
	}, nil
}

// Expire ends the sessions that have gone unused for too long.
func (m *Manager) Expire(ctx context.Context, now time.Time) {
	var ended []*Session
	m.mu.Lock()
	for name, s := range m.sessions {
		if idle := now.Sub(s.used); (s.orphaned() && idle > orphanTime) || (s.clients == 0 && idle > idleTime) {
			delete(m.sessions, name)
			ended = append(ended, s)
		}
	}
	m.mu.Unlock()
	for _, s := range ended {
		s.CloseAll(ctx, "")
		m.store.saveSoon()
	}
}

// Count returns the numbers of sessions and tabs.
func (m *Manager) Count() (sessions, tabs int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		tabs += len(s.tabs)
	}
	return len(m.sessions), tabs
}

// Close saves the sessions for the next daemon.
func (m *Manager) Close() error { return m.store.close() }

// Workspace returns the folder that a client may read and write.
func (m *Manager) Workspace(dir string) files.Workspace {
	return files.NewWorkspace(dir, string(m.home))
}
