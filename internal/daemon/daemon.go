// Package daemon is the one process of a home that owns its browsers. It wires the parts together.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"jumpseat/internal/browser"
	"jumpseat/internal/home"
	"jumpseat/internal/session"
	"jumpseat/internal/settings"
	"jumpseat/internal/tool"
)

// ErrRunning means that another daemon has the home.
var ErrRunning = errors.New("a daemon is running already")

// held keeps the lock until the process exits, so that a free lock means that everything has gone.
var held *flock.Flock

// Run serves until it is told to stop or ctx ends. Its log also goes to echo.
func Run(ctx context.Context, dir home.Dir, echo io.Writer) error {
	if err := dir.Create(); err != nil {
		return err
	}
	held = flock.New(dir.Lock())
	if locked, err := held.TryLock(); err != nil {
		return fmt.Errorf("locking %s: %w", dir.Lock(), err)
	} else if !locked {
		return ErrRunning
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(io.MultiWriter(&lumberjack.Logger{Filename: dir.Log(), MaxSize: 5, MaxBackups: 1}, echo), nil)))

	pool := browser.NewPool(dir, &settings.File{Path: dir.Settings()}, os.Getenv("JUMPSEAT_BROWSER"))
	sessions, err := session.NewManager(dir, pool)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, dir.Socket())
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	api := &server{home: dir, gate: &tool.Gate{Sessions: sessions, Browsers: pool}, stop: stop, stopping: ctx.Done()}
	httpServer := &http.Server{Handler: api.routes(), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		_ = httpServer.Serve(listener)
		stop()
	}()
	slog.Info("daemon started", "pid", os.Getpid(), "socket", dir.Socket())

	housekeep(ctx, dir, sessions)
	_ = listener.Close()
	pool.Close()
	// The calls that were running have failed with their browsers, and get a moment to say so.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = httpServer.Shutdown(grace)
	slog.Info("daemon stopped")
	return sessions.Close()
}

func listen(ctx context.Context, socket string) (net.Listener, error) {
	// With the lock held, any socket that is there is a dead daemon's.
	_ = os.Remove(socket)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(socket, 0o600)
}

// housekeep expires sessions until ctx ends, or the home is deleted and nobody could ever stop the daemon.
func housekeep(ctx context.Context, dir home.Dir, sessions *session.Manager) {
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	for {
		sessions.Expire(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if _, err := os.Stat(dir.Socket()); errors.Is(err, os.ErrNotExist) {
			return
		}
	}
}
