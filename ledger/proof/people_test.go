package proof

import (
	"testing"

	"ulika/ledger"
)

func TestWhoseMessageEarnsTheMark(t *testing.T) {
	owner, anna := Sender{ID: 1001}, Sender{ID: 555, Username: "anna", Name: "Anna"}
	for _, c := range []struct {
		src, chat, who, proof string
		sender                Sender
		want                  Mark
		party                 string
	}{
		{"client", "555", "the bakery", "human:555/1 yes", anna, Earned, "the bakery"},
		{"client", "555", "", "msg:555/1", Sender{}, Earned, "555"},
		{"client", "", "@Anna", "human:555/1 yes", anna, Earned, "@anna"},
		{"client", "", "the bakery", "human:555/1 yes", anna, OtherPerson, "@anna"},
		{"client", "777", "the bakery", "human:555/1 yes", anna, OtherPerson, "@anna"},
		{"client", "", "the bakery", "human:1001/1 thanks", owner, OwnersWord, "owner"},
		{"client", "-100", "the bakery", "human:-100/1 thanks", owner, OwnersWord, "owner"},
		{"client", "-100", "@anna", "human:-100/1 yes", anna, Earned, "@anna"},
		{"client", "-100", "the bakery", "human:-100/1 yes", anna, Earned, "@anna"},
		{"client", "-100", "@baker", "human:-100/1 yes", anna, OtherPerson, "@anna"},
		{"owner", "", "", "human:1001/1 thanks", owner, Earned, "owner"},
		{"self", "", "", "msg:1001/1", Sender{}, Earned, "owner"},
		{"owner", "555", "", "human:1001/1 thanks", owner, OwnersWord, "owner"},
		{"owner", "", "", "human:555/1 yes", anna, OtherPerson, "@anna"},
	} {
		made := ledger.NewTask("Send the invoice", "they have it", c.src)
		made.ChatID, made.Who = c.chat, c.who
		p, _ := Parse(c.proof)
		people, task, finding := People{Owner: 1001, OwnerChat: 1001}, ledger.NewItem(&made), Finding{Proof: p, Sender: c.sender}
		by, who := people.Party(task, finding)
		if got := people.Weigh(task, finding); got != c.want || by+who != c.party {
			t.Errorf("%+v: got %s with %q", c, got, by+who)
		}
	}
}
