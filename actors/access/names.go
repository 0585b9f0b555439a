package access

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	maxNameRunes = 200
	maxTextRunes = 1000
)

// named finds a name in any letter case, and returns it as it is kept.
func named[T any](all map[string]T, name string) (kept string, found bool) {
	name = norm.NFC.String(strings.TrimSpace(name))
	if _, found := all[name]; found {
		return name, true
	}
	for kept := range all {
		if strings.EqualFold(kept, name) {
			return kept, true
		}
	}
	return name, false
}

// freeName returns a new account's name as it will be kept.
func (r *roster) freeName(wanted string) (string, error) {
	name, taken := named(r.accounts, wanted)
	if taken {
		return "", message.Conflict.Errorf("there is already a %s named %q", nounOf(r.accounts[name].isService()), name)
	} else if strings.EqualFold(name, event.Loupe) || strings.EqualFold(name, event.External) {
		return "", message.Invalid.Errorf("the journal keeps the name %q for itself", name)
	}
	return name, checkName(name)
}

// checkName refuses what would not show, since one name could then pass for another.
func checkName(name string) error {
	hidden := func(r rune) bool { return r == '/' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if strings.Trim(name, ".") == "" || utf8.RuneCountInString(name) > maxNameRunes || strings.ContainsFunc(name, hidden) {
		return message.Invalid.Errorf("a name needs from 1 to %d visible characters other than '/', and not only dots; %.200q will not do", maxNameRunes, name)
	}
	return nil
}

func checkText(field, text string) error {
	if utf8.RuneCountInString(text) > maxTextRunes {
		return message.Invalid.Errorf("%s is longer than %d characters", field, maxTextRunes)
	}
	return nil
}

// asSet sorts an account's groups and drops repeats, so that their order never counts as a change.
func asSet(groups []string) []string {
	slices.Sort(groups)
	return slices.Compact(groups)
}
