package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loupe/actors/message"
)

// Hidden stands for any number of characters, so that their number is hidden too.
const Hidden = "*****"

// Mode is how much of a value is shown.
type Mode uint8

// The modes.
const (
	None Mode = iota
	All
	Email
	Initials
	First1
	First2
	First3
	First4
	Last1
	Last2
	Last3
	Last4
)

// ModeNames returns the names of the modes, in order.
func ModeNames() []string {
	return []string{"None", "All", "Email", "Initials", "First-1", "First-2", "First-3", "First-4", "Last-1", "Last-2", "Last-3", "Last-4"}
}

func (m Mode) String() string { return ModeNames()[m] }

// ParseMode finds a mode by its name, in any case and with or without its hyphen.
func ParseMode(name string) (Mode, error) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	i := slices.IndexFunc(ModeNames(), func(known string) bool { return strings.EqualFold(bare(known), bare(name)) })
	if i < 0 {
		return None, message.Invalid.Errorf("unknown obfuscation %.40q; expected one of %s", name, strings.Join(ModeNames(), ", "))
	}
	return Mode(i), nil
}

func (m Mode) isFirst() bool { return First1 <= m && m <= First4 }
func (m Mode) isLast() bool  { return Last1 <= m && m <= Last4 }

// and returns a mode that shows nothing which either hides.
func (m Mode) and(other Mode) Mode {
	switch {
	case m == None, other == None, m == other:
		return max(m, other)
	case m.isFirst() && other.isFirst(), m.isLast() && other.isLast():
		return min(m, other)
	}
	return All
}

// Apply masks text. Unlike Show, it hides all of a text so short that the mode would hide none,
// and of one in which more than a domain follows the @.
func (m Mode) Apply(s string) string {
	shown := m.Show(s)
	if m != None && visible(shown) >= visible(s) || m == Email && strings.ContainsFunc(s[strings.LastIndexByte(s, '@')+1:], isNotInDomain) {
		return Hidden
	}
	return shown
}

func isNotInDomain(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '-'
}

func visible(s string) (count int) {
	for _, r := range s {
		if r > ' ' && r != '*' {
			count++
		}
	}
	return count
}

// Show returns what the mode keeps of text, as the SQL function of its name does.
func (m Mode) Show(s string) string {
	switch {
	case m == None:
		return s
	case m == Initials:
		words := strings.Fields(s)
		for i, word := range words {
			words[i] = first(word, 1)
		}
		return strings.Join(words, " ")
	case m.isFirst():
		return first(s, int(m-First1)+1) + Hidden
	case m.isLast():
		return Hidden + s[len(first(s, utf8.RuneCountInString(s)-int(m-Last1)-1)):]
	}
	if at := strings.LastIndexByte(s, '@'); m == Email && at >= 0 {
		return first(s[:at], 1) + Hidden + s[at:]
	}
	return Hidden
}

func first(s string, characters int) string {
	for i := range s {
		if characters--; characters < 0 {
			return s[:i]
		}
	}
	return s
}
