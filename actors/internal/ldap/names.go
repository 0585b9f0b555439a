package ldap

import (
	"slices"
	"strings"
	"unicode"

	goldap "github.com/go-ldap/ldap/v3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold gives one spelling to the names that a directory takes for the same, after RFC 4518:
// letter case, compatibility forms, invisible characters and spare spaces do not count.
func Fold(name string) string {
	if len(name) > maxCredentialBytes {
		return name // it is never sent, and may be megabytes long
	}
	visible := strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, name)
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(visible)))
	return strings.Join(strings.Fields(folded), " ")
}

// foldDN is Fold for a distinguished name. It returns nil for text that is not one.
func foldDN(text string) *goldap.DN {
	dn, err := goldap.ParseDN(text)
	if err != nil || len(dn.RDNs) == 0 {
		return nil
	}
	for _, rdn := range dn.RDNs {
		for _, part := range rdn.Attributes {
			part.Type, part.Value = strings.ToLower(part.Type), Fold(part.Value)
		}
	}
	return dn
}

// ownValue returns the folded value that an attribute has in the first part of a DN, if any.
func ownValue(dn *goldap.DN, attribute string) string {
	for _, part := range dn.RDNs[0].Attributes {
		if strings.EqualFold(part.Type, attribute) {
			return part.Value
		}
	}
	return ""
}

// mapping gives Loupe's groups for the directory's.
type mapping struct{ byDN, byCN map[string][]string }

func newMapping(groups map[string][]string) mapping {
	m := mapping{byDN: make(map[string][]string), byCN: make(map[string][]string)}
	for theirs, ours := range groups {
		table, key := m.byCN, Fold(theirs)
		if dn := foldDN(theirs); dn != nil {
			table, key = m.byDN, dn.String()
		}
		table[key] = append(table[key], ours...)
	}
	return m
}

func (m mapping) of(groupDNs []string) (ours []string) {
	for _, text := range groupDNs {
		if dn := foldDN(text); dn != nil {
			ours = slices.Concat(ours, m.byDN[dn.String()], m.byCN[ownValue(dn, "cn")])
		}
	}
	slices.Sort(ours)
	return slices.Compact(ours)
}
