// Package web is `ulika serve`: the Runs and Today pages, and the routes behind them.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"ulika/internal/app"
	"ulika/internal/opencode"
	"ulika/internal/overview"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

//go:embed static
var static embed.FS

// scanEvery is how often a running server reads the OpenCode server by itself.
const scanEvery = 30 * time.Second

// A Server serves one workspace.
type Server struct {
	Open      func() *app.App // for each request, so that it sees the settings as they are
	Secret    *Secret
	Addresses []Address // it answers to their names, and to loopback
	cache     opencode.Cache
}

// Handler returns all routes, behind the guard.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.frame(""))
	mux.Handle("GET /today", s.frame("today"))
	mux.Handle("GET /runs", s.frame("runs"))
	mux.Handle("GET /static/{file}", http.FileServerFS(static))
	mux.Handle("GET /api/runs", s.api(s.listRuns))
	mux.Handle("POST /api/runs/rescan", s.api(s.rescan))
	mux.Handle("POST /api/runs/{key}/resume", s.api(s.resume))
	mux.Handle("GET /api/today", s.api(showToday))
	mux.Handle("GET /api/items/{id}", s.api(showItem))
	return s.guard(mux)
}

// Serve serves until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second,
		WriteTimeout: 2 * time.Minute, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	for {
		_, _ = s.Open().Agent().Registry.Rescan(ctx) // the page shows how it went
		select {
		case err := <-failed:
			return err
		case <-time.After(scanEvery):
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			defer cancel()
			_ = server.Shutdown(grace) // a request that outlasts it is cut off
			return nil
		}
	}
}

func (s *Server) api(route func(*app.App, *http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 8*opencode.MaxText)
		result, err := route(s.Open(), r)
		switch {
		case err == nil:
			reply(w, http.StatusOK, result)
		case errors.As(err, new(*http.MaxBytesError)):
			refuse(w, http.StatusRequestEntityTooLarge, "the body is over the limit of 256 KiB; shorten the text")
		case errors.As(err, new(opencode.BadRequest)) || errors.As(err, new(overview.BadQuery)):
			refuse(w, http.StatusBadRequest, err.Error())
		case errors.Is(err, opencode.ErrNoRun) || errors.As(err, new(ledger.Refusal)):
			reply(w, http.StatusNotFound, failureOf(err))
		case errors.Is(err, opencode.ErrKeyUsed):
			refuse(w, http.StatusConflict, err.Error())
		case errors.Is(err, opencode.ErrDown) || errors.Is(err, opencode.ErrNoServer) || errors.Is(err, disk.ErrBusy):
			reply(w, http.StatusServiceUnavailable, failureOf(err))
		default:
			reply(w, http.StatusInternalServerError, failureOf(err))
		}
	})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only a client that has gone fails it
}

func refuse(w http.ResponseWriter, status int, why string) {
	reply(w, status, map[string]string{"error": why})
}
