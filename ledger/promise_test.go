package ledger

import "testing"

func TestWhomAPromiseIsTo(t *testing.T) {
	for _, c := range []struct {
		src, chat string
		owner     []int64
		want      string
	}{
		{"", "555", []int64{1, -100}, SrcClient},
		{"", "1", []int64{1, -100}, SrcOwner},
		{"", "-100", []int64{1, -100}, SrcOwner},
		{"", "1", nil, SrcClient},
		{"", "", []int64{0}, SrcClient},
		{"", "anna", []int64{0}, SrcClient},
		{SrcClient, "1", []int64{1}, SrcClient},
		{SrcOwner, "555", []int64{1}, SrcOwner},
		{SrcGroup, "555", []int64{1}, SrcGroup},
	} {
		if got := PromiseSrc(c.src, c.chat, c.owner...); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
		e := NewPromise(c.chat, "the invoice")
		e.Src = c.src
		if got := NewItem(&e).ToClient(c.owner...); got != (c.want == SrcClient) {
			t.Errorf("%+v: ToClient is %v", c, got)
		}
	}
	if task := NewTask("Fix it", "ok=1", SrcClient); NewItem(&task).ToClient() {
		t.Error("a client's task counts as a promise to a client")
	}
}
