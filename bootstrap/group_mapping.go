package bootstrap

import (
	"errors"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

// groupMapping gives Loupe's groups for each of a directory's or a provider's.
type groupMapping map[string]groupList

func (m groupMapping) load(at document.Place, block string) (map[string][]string, error) {
	if len(m) == 0 {
		return nil, at.Errorf("%s.groups must give Loupe's groups for at least one of theirs, as in 'kafka-admins: admin'; nobody else gets in", block)
	}
	groups := make(map[string][]string)
	for theirs, ours := range m {
		groups[theirs] = ours
	}
	return groups, nil
}

// groupList gains names each time that it is set. A name may hold spaces.
type groupList []string

func (l *groupList) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		name = strings.TrimSpace(name)
		if role := message.Role(strings.ToLower(name)); role.Grants() != 0 {
			name = string(role)
		} else if name == "" || strings.Contains(name, "=") {
			return errors.New("must name groups of Loupe's, such as read; the other side's group goes before the colon")
		}
		*l = append(*l, name)
	}
	return nil
}
