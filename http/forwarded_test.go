package http

import (
	"net/netip"
	"testing"
)

var (
	behindTen = Edge{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	nearest   = netip.MustParseAddr("10.0.0.1")
)

func TestClientIsTheRightmostStranger(t *testing.T) {
	for hops, want := range map[string]string{
		"":                                  "10.0.0.1",
		"192.0.2.9, 192.0.2.1, 10.0.0.2":    "192.0.2.1",
		"10.0.0.3,10.0.0.2":                 "10.0.0.3",
		"192.0.2.1:4711":                    "192.0.2.1",
		"::ffff:192.0.2.1, ::ffff:10.0.0.2": "192.0.2.1",
		"[2001:DB8::1]:4711":                "2001:db8::1",
		"[2001:db8:0::1%eth0]":              "2001:db8::1",
		"192.0.2.9, unknown, 10.0.0.2":      "10.0.0.2",
	} {
		if got := behindTen.clientBehind(nearest, []string{hops}).String(); got != want {
			t.Errorf("%q: got %s, want %s", hops, got, want)
		}
	}
}

func FuzzClientCannotChooseItsAddress(f *testing.F) {
	for _, seed := range []string{"", "10.0.0.2", "192.0.2.9,", "[", ",,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		for _, lines := range [][]string{{written + ", 192.0.2.1"}, {written, "192.0.2.1"}} {
			if got := behindTen.clientBehind(nearest, lines).String(); got != "192.0.2.1" {
				t.Errorf("%q: got %s", lines, got)
			}
		}
	})
}
