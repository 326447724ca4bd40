package simulation

import (
	"cmp"
	"flag"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"ulika/templates"
)

var (
	years = flag.Float64("years", 2, "how much to simulate, at four lives a year")
	seed  = flag.Uint64("seed", 1, "the seed of the first life; each further one adds 1")
	only  = flag.String("kind", "", "play only lives of one kind: plain, checkout, home or auto")
	known = flag.String("known", "", "also play a case that ulika is known to get wrong: before-copy")
)

// beforeCopy is the case for -known.
const beforeCopy = "before-copy"

func TestSimulation(t *testing.T) {
	if testing.Short() {
		t.Skip("each life takes seconds")
	}
	if *only != "" && lifeDays[*only] == 0 {
		t.Fatalf("there is no kind of life %q", *only)
	} else if *known != "" && *known != beforeCopy {
		t.Fatalf("there is no known case %q", *known)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	words := templates.Load("en", "")
	var mu sync.Mutex
	var total Counts
	group, failed := errgroup.WithContext(t.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	scratch := "/dev/shm" // where a sync costs nothing
	if _, err := os.Stat(scratch); err != nil {
		scratch = t.TempDir()
	}
	for life := *seed; life < *seed+uint64(*years*4) && failed.Err() == nil; life++ {
		group.Go(func() error {
			root, err := os.MkdirTemp(scratch, "ulika-life-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(root)
			w, err := newWorld(life, cmp.Or(*only, kindOf(life)), root, words)
			if err != nil {
				return err
			}
			w.live()
			if w.broken != nil {
				t.Errorf("-seed %d -years 0.25 -kind %s: %v\n%s", life, w.kind, w.broken, w.trace(nameIn(w.broken.Error())))
			}
			mu.Lock()
			defer mu.Unlock()
			for field, sum := range reflect.ValueOf(&total).Elem().Fields() {
				sum.SetInt(sum.Int() + reflect.ValueOf(w.Counts).FieldByIndex(field.Index).Int())
			}
			return w.broken
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", total)
	for field, sum := range reflect.ValueOf(total).Fields() {
		if sum.Int() == 0 && *years >= 2 && *only == "" {
			t.Errorf("no %s happened, so nothing was shown about them", field.Name)
		}
	}
}
