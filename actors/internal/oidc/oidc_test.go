package oidc

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"loupe/actors/message"
)

func TestClaimsByPath(t *testing.T) {
	var c claims
	if err := json.Unmarshal([]byte(`{"one":"a b","list":["a",9007199254740993,null,{}],"https://example.com/groups":["u"],
		"resource_access":{"loupe.web":{"roles":["r"]}},"none":null,"object":{"a":1}}`), &c); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		"one": {"a b"}, "list": {"a", "9007199254740993"}, "https://example.com/groups": {"u"}, "resource_access.loupe.web.roles": {"r"},
		"none": nil, "object": nil, "missing": nil, "one.deeper": nil, "": nil,
	} {
		if got := c.texts(path); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestATicketExpiresAndCannotBeAltered(t *testing.T) {
	all, now := newTickets(), time.Unix(1_800_000_000, 0)
	ticket, a, _ := all.issue("/topics", now)
	late := now.Add(message.SSOPatience + time.Second)
	if _, err := all.redeem(ticket, a.state, late); !errors.Is(err, errExpired) {
		t.Errorf("late: %v", err)
	}
	if _, err := all.redeem(message.Secret(strings.Replace(string(ticket), "18", "19", 1)), a.state, late); !errors.Is(err, errNoTicket) {
		t.Errorf("with another date: %v", err)
	}
	if _, err := newTickets().redeem(ticket, a.state, now); !errors.Is(err, errNoTicket) {
		t.Errorf("under another key: %v", err)
	}
	for range 2*maxSpent + 1 {
		other, b, _ := all.issue("", now)
		if _, err := all.redeem(other, b.state, now); err != nil {
			t.Fatal(err)
		}
	}
	if kept := len(all.spent) + len(all.spentBefore); kept > 2*maxSpent {
		t.Errorf("%d states are kept", kept)
	}
	if got, err := all.redeem(ticket, a.state, now); got != a || err != nil {
		t.Errorf("after many other logins: %v, %v", got, err)
	}
}

func FuzzALocalPathStaysOnTheHost(f *testing.F) {
	for _, seed := range []string{"/topics?a=//b", "//example.org", `/\example.org`, "/\n/example.org", "/.//example.org", "https://example.org"} {
		f.Add(seed)
	}
	asBrowsersRead := strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "")
	f.Fuzz(func(t *testing.T, next string) {
		if !isLocalPath(next) {
			return
		}
		if to, err := (&url.URL{Scheme: "https", Host: "loupe"}).Parse(asBrowsersRead.Replace(next)); err != nil || to.Host != "loupe" {
			t.Errorf("%q leads to %v, %v", next, to, err)
		}
	})
}
