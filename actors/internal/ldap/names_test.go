package ldap

import (
	"slices"
	"testing"
)

func TestSpellingsOfOneNameFoldAlike(t *testing.T) {
	for _, name := range []string{"ANN LEE", " ann   lee\t", "ann\u00a0lee", "a\u00adnn\u200b lee\x00", "ａｎｎ lee"} {
		if got := Fold(name); got != "ann lee" {
			t.Errorf("%q folds to %q", name, got)
		}
	}
	if Fold("änn") == Fold("ann") {
		t.Error("an accent was dropped")
	}
}

func TestGroupsAreComparedAsLDAPWould(t *testing.T) {
	m := newMapping(map[string][]string{`CN=Ops\, Europe + OU=x, DC=Example`: {"admin"}, "Readers": {"read", "team"}})
	for dn, want := range map[string][]string{
		`ou=X+cn=ops\2C  europe,dc=example`: {"admin"},
		`ou=x+cn=ops\, europe,dc=other`:     nil,
		"cn=READERS,dc=example":             {"read", "team"},
		"ou=readers,dc=example":             nil,
		"cn=others,cn=readers,dc=example":   nil,
		"readers":                           nil,
		"":                                  nil,
	} {
		if got := m.of([]string{dn, dn}); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", dn, got, want)
		}
	}
}
