//go:build !real

package scenarios

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

// markers are values that must never come back, each with what it stands for.
type markers map[string]string

var markerPlace = regexp.MustCompile(`<[a-z-]+>`)

// make returns a new marker, or the one that the name has already.
func (m markers) make(name string) string {
	value := "mk7q-" + name + "-z9x4w"
	m[value] = name
	return value
}

// fill puts a marker in place of each <name>.
func (m markers) fill(text string) string {
	return markerPlace.ReplaceAllStringFunc(text, func(place string) string { return m.make(strings.Trim(place, "<>")) })
}

// spellings are a value as it is, in hex, and in base64 at each of the three places where it may start.
func spellings(value string) []string {
	inHex := hex.EncodeToString([]byte(value))
	all := []string{value, strings.ToUpper(value), inHex, strings.ToUpper(inHex)}
	for skipped := range 3 {
		part := []byte(value[skipped:])
		part = part[:len(part)/3*3]
		all = append(all, base64.StdEncoding.EncodeToString(part), base64.URLEncoding.EncodeToString(part))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// sighting returns the text round a value, or nothing if no spelling of it is there.
func sighting(text string, spelt []string) string {
	for _, spelling := range spelt {
		if at := strings.Index(text, spelling); at >= 0 {
			return text[max(0, at-150):min(len(text), at+len(spelling)+50)]
		}
	}
	return ""
}

// requireAbsent reports each marker once for each operation that shows it.
func (m markers) requireAbsent(t *testing.T, seen []answer) {
	t.Helper()
	for value, name := range m {
		spelt, told := spellings(value), make(map[string]bool)
		for _, a := range seen {
			if around := sighting(a.text, spelt); around != "" && !told[a.operation] {
				told[a.operation] = true
				t.Errorf("%s is in %s (%.200s): %q", name, a.operation, a.request, around)
			}
		}
	}
}

// bytesUnder returns each file of a directory, as if it were an answer.
func bytesUnder(t *testing.T, what, dir string) (files []answer) {
	t.Helper()
	Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(dir), name)
		files = append(files, answer{operation: what, request: name, text: unzipped(t, string(content))})
		return err
	}))
	return files
}

// unzipped returns what is not gzipped as it is.
func unzipped(t *testing.T, content string) string {
	t.Helper()
	reader, err := gzip.NewReader(strings.NewReader(content))
	if err != nil {
		return content
	}
	plain, err := io.ReadAll(reader)
	Check(t, err)
	return string(plain)
}

func TestMarkersAreFoundInEachSpelling(t *testing.T) {
	t.Parallel()
	value := markers{}.make("any")
	for _, before := range []string{"", "a", "a:"} {
		whole := []byte(before + value + "!")
		for _, text := range []string{string(whole), hex.EncodeToString(whole), base64.StdEncoding.EncodeToString(whole), base64.RawURLEncoding.EncodeToString(whole)} {
			Equal(t, "whether it is in "+text, sighting(text, spellings(value)) != "", true)
			Equal(t, "another marker in "+text, sighting(text, spellings(markers{}.make("other"))), "")
		}
	}
}
