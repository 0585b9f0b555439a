package transfer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"loupe/actors/message"
)

const longestName = 100

var (
	safeName = regexp.MustCompile(`^[a-z0-9_]([a-z0-9._-]*[a-z0-9_])?$`)
	// reservedName is a device on Windows, whatever follows the dot.
	reservedName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	unsafeRun    = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// safePath gives different names different files, even where letter case does not count. A name's
// file never depends on which other names there are.
func safePath(names []string) (file string) {
	for _, name := range names {
		if !safeName.MatchString(name) || reservedName.MatchString(name) || len(name) > longestName {
			hint := strings.TrimLeft(strings.ToLower(unsafeRun.ReplaceAllString(name, "-")), "-")
			name = fmt.Sprintf("%.*s+%s", longestName, hint, digest(name))
		}
		file = path.Join(file, name)
	}
	return file
}

// secretHolder has a file to itself, and holds its secrets as secretive values.
type secretHolder interface {
	// owner starts the names of its variables.
	owner() string
}

// secretive is a value that the server may show with a mask in it.
type secretive string

func (secretive) NeverQuoted() {}

func (s *secretive) Set(text string) error {
	if *s = secretive(text); strings.Contains(text, message.ConnectorMask) {
		return errors.New("holds a mask, which is not a value; write ${NAME} in its place, and set that variable")
	}
	return nil
}

// variables has, for each name, the secrets that would like it.
type variables map[string]map[string]bool

// replace puts a variable for each mask. Secrets that would share a name all get a suffix, so that
// one never takes over a variable that was set for another.
func (v variables) replace(r resource, key, text string) (_ string, names []string) {
	holder, holds := r.(secretHolder)
	if !holds {
		return text, nil
	}
	parts := strings.Split(text, message.ConnectorMask)
	for i := 1; i < len(parts); i++ {
		name, secret := "secret "+holder.owner()+" "+key, fmt.Sprintf("%s %q %d", r.title(), key, i)
		if i > 1 {
			name += fmt.Sprint(" ", i)
		}
		if name = strings.ToUpper(unsafeRun.ReplaceAllString(name, "_")); v[name] == nil {
			v[name] = make(map[string]bool)
		}
		if v[name][secret] = true; len(v[name]) > 1 {
			name += "_" + strings.ToUpper(digest(secret))
		}
		parts[i], names = "${"+name+"}"+parts[i], append(names, name)
	}
	return strings.Join(parts, ""), names
}
