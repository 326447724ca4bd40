package web

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/runs"
)

// openCodeTimeout bounds a request that waits for the OpenCode server.
const openCodeTimeout = time.Minute

func (s *Server) listRuns(a *app.App, r *http.Request) (any, error) {
	values := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(values.Get("limit"), strconv.Itoa(runs.DefaultLimit)))
	if err != nil || limit == 0 {
		limit = -1 // which List refuses, with the range
	}
	registry := a.Agent().Registry
	registry.Cache = &s.cache
	return registry.List(runs.Query{Key: values.Get("key"), Status: values.Get("status"), Cursor: values.Get("cursor"), Limit: limit})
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
		Text string
		Key  string // for a key of dots alone, which a browser takes out of a path
	}
	if len(body) > 0 && json.Unmarshal(body, &in) != nil {
		return nil, runs.BadRequest(`the body is JSON such as {"text": "Go on."}, or empty`)
	}
	ctx, cancel := context.WithTimeout(r.Context(), openCodeTimeout)
	defer cancel()
	return a.Agent().Continue(ctx, agent.ResumeInput{Key: cmp.Or(in.Key, r.PathValue("key")), Text: in.Text})
}
