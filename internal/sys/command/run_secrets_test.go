package command

import (
	"testing"
	"time"

	"ulika/internal/sys/secret"
)

func TestSecretsAreBlankedExceptInAProgramsData(t *testing.T) {
	r := Runner{Timeout: time.Minute, Secrets: secret.From(func() secret.Sources { return secret.Sources{Given: []string{"KEY=hunter2hunter2"}} })}
	const command = "echo key hunter2hunter2"
	if got := r.Shell(t.Context(), command); got.Output != "key [secret]\n" || got.Stdout != got.Output {
		t.Errorf("Shell gave %+v", got)
	}
	if got := r.Exec(t.Context(), nil, "/bin/sh", "-c", command); got.Output != "key [secret]\n" || got.Stdout != "key hunter2hunter2\n" {
		t.Errorf("Exec gave %+v", got)
	}
	r.Limit = len("key hunter2h")
	if got := r.Shell(t.Context(), command); got.Output != "key " || !got.Cut {
		t.Errorf("at the limit, Shell gave %+v", got)
	}
}
