package daemon

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"sync"

	"golang.org/x/mod/semver"

	"jumpseat/internal/api"
	"jumpseat/internal/home"
	"jumpseat/internal/tool"
)

const maxRequest = 16 << 20

// server answers on the socket, which only the user can reach.
type server struct {
	home     home.Dir
	gate     *tool.Gate
	stop     func()
	stopping <-chan struct{}
	// calls is read-locked by each running call.
	calls sync.RWMutex
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/tools/{name}", s.call)
	mux.HandleFunc("POST /v1/attach", s.attach)
	mux.HandleFunc("GET /v1/status", s.status)
	mux.HandleFunc("POST /v1/stop", func(http.ResponseWriter, *http.Request) { s.stop() })
	return mux
}

func clientOf(r *http.Request) api.Client {
	var client api.Client
	description, _ := url.QueryUnescape(r.Header.Get(api.ClientHeader))
	_ = json.Unmarshal([]byte(description), &client)
	client.Session, _ = url.PathUnescape(r.Header.Get(api.SessionHeader))
	return client
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
}

// leaving reports whether the daemon is stopping, which it does for a newer client unless a call is running.
func (s *server) leaving(client api.Client) bool {
	if semver.Compare("v"+client.Version, "v"+api.Version) > 0 && s.calls.TryLock() {
		s.stop()
		s.calls.Unlock()
	}
	select {
	case <-s.stopping:
		return true
	default:
		return false
	}
}

func (s *server) call(w http.ResponseWriter, r *http.Request) {
	client := clientOf(r)
	args, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeJSON(w, api.Failure(api.Errorf(api.Limit, "The arguments are larger than %d MB, which is the limit.", maxRequest>>20)))
		return
	}
	if err != nil || s.leaving(client) {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.calls.RLock()
	defer s.calls.RUnlock()
	writeJSON(w, s.gate.Call(r.Context(), client, r.PathValue("name"), args))
}

// attach stays open for as long as its client lives.
func (s *server) attach(w http.ResponseWriter, r *http.Request) {
	detach, err := s.gate.Sessions.Attach(clientOf(r))
	if err != nil {
		return
	}
	defer detach()
	_ = http.NewResponseController(w).Flush()
	select {
	case <-r.Context().Done():
	case <-s.stopping:
	}
}

func (s *server) status(w http.ResponseWriter, _ *http.Request) {
	status := api.Status{Running: true, PID: os.Getpid(), URL: "unix://" + s.home.Socket(), Version: api.Version, Home: string(s.home)}
	status.Sessions, status.Tabs = s.gate.Sessions.Count()
	var err error
	if status.Browsers, err = s.gate.Browsers.Status(); err != nil {
		status.Problem = err.Error()
	}
	writeJSON(w, status)
}
