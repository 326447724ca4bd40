package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"ulika/internal/app"
	"ulika/internal/opencode"
	"ulika/internal/work"
)

// openCodeTimeout bounds a request that waits for the OpenCode server.
const openCodeTimeout = time.Minute

func (s *Server) listRuns(a *app.App, r *http.Request) (any, error) {
	values := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(values.Get("limit"), strconv.Itoa(opencode.DefaultLimit)))
	if err != nil || limit == 0 {
		limit = -1 // which List refuses, with the range
	}
	latest, err := strconv.ParseBool(cmp.Or(values.Get("latest"), "false"))
	if err != nil {
		return nil, opencode.BadRequest("latest is true or false")
	}
	registry := a.Agent().Registry
	registry.Cache = &s.cache
	return registry.List(opencode.Query{
		Key: values.Get("key"), Status: values.Get("status"), Search: values.Get("search"), Latest: latest,
		Cursor: values.Get("cursor"), Limit: limit,
	})
}

func (s *Server) rescan(a *app.App, r *http.Request) (any, error) {
	ctx, cancel := context.WithTimeout(r.Context(), openCodeTimeout)
	defer cancel()
	scanned, err := a.Agent().Registry.Rescan(ctx)
	return map[string]bool{"scanned": scanned}, err
}

func (s *Server) resume(a *app.App, r *http.Request) (any, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	var in struct {
		Text           string
		Key            string // for a key of dots alone, which a browser takes out of a path
		Run            string
		IdempotencyKey string `json:"idempotency_key"`
	}
	if len(body) > 0 && json.Unmarshal(body, &in) != nil {
		return nil, opencode.BadRequest(`the body is JSON such as {"text": "Go on."}, or empty`)
	}
	ctx, cancel := context.WithTimeout(r.Context(), openCodeTimeout)
	defer cancel()
	return a.Agent().Continue(ctx, work.ResumeInput{
		Key: cmp.Or(in.Key, r.PathValue("key")), Text: in.Text, Run: in.Run,
		IdempotencyKey: cmp.Or(in.IdempotencyKey, r.Header.Get("Idempotency-Key")),
	})
}

// A failure is the body of an error, with what a program needs to know of it.
type failure struct {
	Error         string `json:"error"`
	Sent          string `json:"sent,omitzero"` // of a resume: no or unknown
	WrongPassword bool   `json:"wrong_password,omitzero"`
	NoFolder      bool   `json:"no_folder,omitzero"`
}

func failureOf(err error) failure {
	f := failure{Error: err.Error(), WrongPassword: errors.Is(err, opencode.ErrPassword), NoFolder: errors.Is(err, opencode.ErrNoFolder)}
	if errors.Is(err, opencode.ErrUnsure) {
		f.Sent = "unknown"
	} else if errors.Is(err, opencode.ErrNotSent) {
		f.Sent = "no"
	}
	return f
}
