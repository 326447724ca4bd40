package watch

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
)

func probe(t *testing.T, w Watch) Sample {
	t.Helper()
	w.Name, w.Timeout = "w", cmp.Or(w.Timeout, time.Minute)
	return Probe(t.Context(), command.Runner{Env: []string{"PATH=" + os.Getenv("PATH")}}, []Watch{w}, time.Time{})["w"]
}

func TestRealMonitoringPlugins(t *testing.T) {
	const plugins = "/usr/lib/nagios/plugins/"
	if _, err := exec.LookPath(plugins + "check_disk"); err != nil {
		t.Skip("monitoring-plugins-basic is not installed")
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer site.Close()
	checkHTTP := "check_http -I 127.0.0.1 -p " + site.URL[strings.LastIndex(site.URL, ":")+1:]
	for command, want := range map[string]Status{
		"check_disk -w 1 -c 0 -p /": OK, "check_disk -w 100% -c 0 -p /": Warning, "check_disk -w 100% -c 100% -p /": Down, "check_disk --no-such-flag": Unknown,
		checkHTTP: OK, checkHTTP + " -u /broken": Down, "no_such_plugin": Unknown,
	} {
		if got := probe(t, Watch{Cmd: plugins + command}); got.Status != want || want != OK && (len(got.Output) != 1 || strings.Contains(got.Output[0], "|")) {
			t.Errorf("%s: got %+v, want %s", command, got, want)
		}
	}
}

func TestAProbeThatHangsOrFloodsIsCutOff(t *testing.T) {
	for _, command := range []string{"sleep 600 & wait", "yes"} {
		if got := probe(t, Watch{Cmd: command, Timeout: 50 * time.Millisecond}); got.Status != Unknown || got.Cause != "timeout" {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestWhenAProbeSpeaks(t *testing.T) {
	statuses := map[rune]Status{'.': OK, 'w': Warning, 'x': Down, '?': Unknown, '~': Unstable}
	for samples, want := range map[string]string{
		"..x..xx.x..":                    "......xx~~~",
		".xx..":                          "..xx.",
		".x?x":                           "..??",
		".wwxxwwxxww":                    "..wwxxwwx~~",
		".x.x.x..........":               ".....~~~~~~~~~~.",
		".xxxxx.....xxxxx.....xxxxx....": "..xxxxx.....xxxxx....~~~~~~~~~",
	} {
		var state State
		for i, sample := range samples {
			if state = state.after(Sample{Status: statuses[sample]}, 2, time.Unix(int64(i+1), 0)); state.Status != statuses[rune(want[i])] {
				t.Errorf("%s: after %d it is %s, want %s", samples, i+1, state.Status, want)
				break
			}
		}
	}
}
