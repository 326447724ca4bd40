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

func TestASecondServePrintsTheLinkOfTheFirst(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	serve := w.spawn("4/08:00", "serve", "--listen", "127.0.0.1:0", "--host", "box.example", "--json")
	var first links
	w.must(json.Unmarshal([]byte(w.firstLine(serve, serve.StdoutPipe, "{")), &first))
	if code, stdout, stderr := w.try("4/08:01", "", "serve"); code != 0 || stdout != first.String()+"\n" {
		t.Errorf("exit %d with %q and %q, want %q", code, stdout, stderr, first)
	}
	taken, _, _ := strings.Cut(strings.TrimPrefix(first.URL, "http://"), "/")
	if code, _, stderr := w.try("4/08:01", "", "serve", "--listen", taken); code == 0 || !strings.Contains(stderr, "stop that one first") {
		t.Errorf("at the same address: exit %d with %q", code, stderr)
	}
}
