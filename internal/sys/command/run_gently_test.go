package command

import (
	"context"
	"os"
	"testing"
	"time"
)

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestAProgramStoppedGentlyRemovesItsLock(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	runner := Runner{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Timeout: time.Minute, Gently: true}
	result := runner.Exec(ctx, writerFunc(stop), "/bin/sh", "-c", `trap 'rm lock; exit 7' TERM; : > lock; echo ready; while :; do :; done`)
	if left, _ := os.ReadDir(runner.Dir); result.Code != 7 || len(left) > 0 {
		t.Errorf("%+v left %v", result, left)
	}
}
