package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServePrintsALinkForEachNameAndAgainForANewSecret(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	serve := w.spawn("4/08:00", "serve", "--listen", "127.0.0.1:0", "--host", "box.example", "--host", "http://lan.example:8080", "--json")
	stdout, err := serve.StdoutPipe()
	w.must(err)
	w.must(serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // the end of the test kills it
	printed, path, old := json.NewDecoder(stdout), filepath.Join(w.dir, "data", "page-secret"), ""
	for range 2 {
		var got links
		w.must(printed.Decode(&got))
		stored, err := os.ReadFile(path)
		w.must(err)
		query := "/?token=" + got.Token
		if got.Token == old || got.Token+"\n" != string(stored) || !strings.HasPrefix(got.URL, "http://127.0.0.1:") ||
			got.String() != got.URL+"\nhttps://box.example"+query+"\nhttp://lan.example:8080"+query {
			t.Fatalf("got %#v after %q, and the file has %q", got, old, stored)
		}
		old = got.Token
		w.must(os.Remove(path))
	}
}

func TestServeOutlivesTheReaderOfItsFirstLink(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	serve := w.spawn("4/08:00", "serve", "--listen", "127.0.0.1:0")
	stdout, err := serve.StdoutPipe()
	w.must(err)
	stderr, err := serve.StderrPipe()
	w.must(err)
	w.must(serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // the end of the test kills it
	_, err = bufio.NewReader(stdout).ReadString('\n')
	w.must(err)
	w.must(stdout.Close())
	notices := bufio.NewScanner(stderr)
	for range 2 {
		w.must(os.Remove(filepath.Join(w.dir, "data", "page-secret")))
		for notices.Scan() && !strings.Contains(notices.Text(), "the secret has changed") {
			continue
		}
		if notices.Text() == "" {
			t.Fatal("serve has ended")
		}
	}
}
