package host

import "testing"

func TestAMachineIsKnownByItsID(t *testing.T) {
	for _, c := range []struct {
		why, written string
		this         Machine
		want         bool
	}{
		{"the network renamed it", "Anns-Air.local (aaa)", Machine{"dhcp-17.cafe.example", "aaa"}, true},
		{"another has the same name", "ubuntu (aaa)", Machine{"ubuntu", "bbb"}, false},
		{"a bare name is this one's", "BOX", Machine{"box", "aaa"}, true},
		{"a bare name is another's", "server", Machine{"box", "aaa"}, false},
		{"its ID cannot be read now", "box (aaa)", Machine{"box", ""}, true},
		{"another has no ID", "box (aaa)", Machine{"container", ""}, false},
	} {
		if written := Parse(c.written); c.this.Is(written) != c.want || written.String() != c.written {
			t.Errorf("%s: %v is %v: want %v", c.why, c.this, written, c.want)
		}
	}
}

func TestAMacsIDIsItsPlatformUUID(t *testing.T) {
	const listing = `+-o J314sAP  <class IOPlatformExpertDevice, id 0x100000110, registered, matched, active, busy 0 (9 ms), retain 34>
    {
      "IOPlatformSerialNumber" = "C02XXXXXXXXX"
      "IOPlatformUUID" = "0A1B2C3D-0000-1111-2222-333344445555"
    }`
	if got := platformUUID(listing); got != "0A1B2C3D-0000-1111-2222-333344445555" || platformUUID("") != "" {
		t.Errorf("got %q", got)
	}
}

// A change here would stop the tick of every workspace that has a tick_host.
func TestTheDigestNeverChanges(t *testing.T) {
	if got := digest("0123456789abcdef0123456789abcdef"); got != "936cb43559b4" || digest("") != "" {
		t.Errorf("got %q", got)
	}
}
