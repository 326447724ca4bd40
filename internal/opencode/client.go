package opencode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	requestTime = 15 * time.Second
	maxReply    = 64 << 20
	messagePage = 100
)

// ErrDown marks any failure to get a usable answer from the server.
var ErrDown = errors.New("the OpenCode server is down")

// ErrPassword marks the kind of ErrDown in which the server is there, and refuses the password.
var ErrPassword error = passwordError{}

type passwordError struct{}

func (passwordError) Error() string {
	return "the OpenCode server says that the password is wrong or missing; " +
		"put the right one in OPENCODE_SERVER_PASSWORD or, with that unset, in data/opencode-password"
}

func (passwordError) Unwrap() error { return ErrDown }

// turnedAway marks a failure in which the server certainly did not act on the request.
type turnedAway struct{ error }

func (t turnedAway) Unwrap() error { return t.error }

// errAbsent means that the server has no such session, or no such route.
var errAbsent = fmt.Errorf("%w: it does not have that path", ErrDown)

// errInternal means that the server tried, and failed.
var errInternal = fmt.Errorf("%w: HTTP 500", ErrDown)

var errPage = fmt.Errorf("%w: it answers with a web page, so check [runs] server and its version", ErrDown)

// A Server is an OpenCode server.
type Server struct{ URL, User, Password string }

type session struct {
	ID, Title, Agent, Directory string
	ParentID                    string
	Time                        struct{ Created, Updated int64 }
}

type message struct {
	Info struct {
		ID, Role, Finish string
		Time             struct{ Created, Completed int64 }
		Error            *struct {
			Name string
			Data struct{ Message string }
		}
	}
	Parts []part
}

type part struct {
	ID, Type, Tool, Text string
	Synthetic            bool
	State                json.RawMessage // its shape depends on the tool
}

// A call is the state of a part that starts a sub-agent.
type call struct {
	ID            string `json:"-"`
	Status, Error string
	Input         struct {
		Description, Prompt string
		Agent               string `json:"subagent_type"`
		Continues           string `json:"task_id"` // a session
	}
	Metadata struct {
		SessionID               string
		Background, Interrupted bool
	}
	Time struct{ Start, End int64 }
}

// do makes a request, decodes its reply into result, and returns the cursor of the next page.
func (s Server) do(ctx context.Context, path string, query url.Values, body, result any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	method, payload := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		payload, _ = json.Marshal(body) // maps of text
	}
	address := strings.TrimRight(s.URL, "/") + path + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(payload))
	if err != nil {
		return "", fmt.Errorf("%w: [runs] server is no address", ErrDown)
	}
	request.Header.Set("Content-Type", "application/json")
	if s.Password != "" {
		request.SetBasicAuth(cmp.Or(s.User, "opencode"), s.Password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrDown, errors.Unwrap(err)) // without the address, which may hold a password
		if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
			err = turnedAway{err}
		}
		return "", err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return "", turnedAway{ErrPassword}
	case response.StatusCode == http.StatusNotFound:
		return "", turnedAway{errAbsent}
	case response.StatusCode == http.StatusInternalServerError:
		return "", fmt.Errorf("%w for %s", errInternal, path)
	case response.StatusCode/100 == 4:
		return "", turnedAway{fmt.Errorf("%w: HTTP %d for %s", ErrDown, response.StatusCode, path)}
	case response.StatusCode/100 != 2:
		return "", fmt.Errorf("%w: HTTP %d for %s", ErrDown, response.StatusCode, path)
	case strings.Contains(response.Header.Get("Content-Type"), "html"): // an unknown path gives the server's own web page
		return "", errPage
	case result == nil:
		return "", nil
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil || bytes.Equal(bytes.TrimSpace(data), []byte("null")) || json.Unmarshal(data, result) != nil {
		return "", fmt.Errorf("%w: its reply to %s cannot be read, or is over 64 MiB", ErrDown, path)
	}
	return response.Header.Get("X-Next-Cursor"), nil
}

// Check asks the server for one session, to see that it answers and takes the password.
func (s Server) Check(ctx context.Context) error {
	_, err := s.do(ctx, "/session", url.Values{"limit": {"1"}}, nil, new([]session))
	return err
}

// sessions returns the sessions of every project, archived or not. A list is cut with no sign of
// it, so the limit is raised until the list is shorter.
func (s Server) sessions(ctx context.Context) ([]session, error) {
	path := "/experimental/session"
	for limit := 1000; ; {
		var all []session
		_, err := s.do(ctx, path, url.Values{"limit": {strconv.Itoa(limit)}, "archived": {"true"}}, nil, &all)
		switch {
		case (errors.Is(err, errAbsent) || errors.Is(err, errPage)) && path != "/session":
			path = "/session" // the server's own project, at least
		case err == nil && slices.ContainsFunc(all, func(one session) bool { return one.ID == "" }):
			return nil, fmt.Errorf("%w: its list of sessions cannot be read", ErrDown)
		case err != nil || len(all) < limit:
			return all, err
		default:
			limit *= 8
		}
	}
}

func inDirectory(directory string) url.Values {
	if directory == "" {
		return nil
	}
	return url.Values{"directory": {directory}}
}

// lacksFolder reports whether the server fails to list a folder. It is asked, since it may be on another machine.
func (s Server) lacksFolder(ctx context.Context, directory string) bool {
	if directory == "" {
		return false
	}
	_, err := s.do(ctx, "/file", url.Values{"directory": {directory}, "path": {"."}}, nil, nil)
	return errors.Is(err, errInternal)
}

// messages visits a session's pages of messages, newest page first, until visit has had enough.
func (s Server) messages(ctx context.Context, id string, visit func([]message) (more bool)) error {
	for query := (url.Values{"limit": {strconv.Itoa(messagePage)}}); ; {
		var page []message
		next, err := s.do(ctx, "/session/"+url.PathEscape(id)+"/message", query, nil, &page)
		if err != nil || len(page) == 0 || !visit(page) || next == "" || next == query.Get("before") {
			return err
		}
		query.Set("before", next)
	}
}

func (m message) text() string {
	for _, p := range m.Parts {
		if p.Type == "text" {
			return p.Text
		}
	}
	return ""
}
