package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var builtConsole = fstest.MapFS{"index.html": {}}

func TestABadReleaseIsRefusedBeforeAnyBuild(t *testing.T) {
	for _, c := range []struct {
		version, targets string
		console          fs.FS
		cause            string
	}{
		{"v1.0.0", "linux/amd64", fstest.MapFS{}, "the console is not built"},
		{"v1.0.0", "linux/amd64,plan9/386", builtConsole, `"plan9/386" is not one of linux/amd64`},
		{"v1.0.0", " , ", builtConsole, "names no platform"},
		{"v1 -X other=2", "linux/amd64", builtConsole, "may have only letters"},
	} {
		if _, err := plan(c.version, c.targets, c.console); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q for %q: got %v, want %q", c.version, c.targets, err, c.cause)
		}
	}
}

func TestTargetsAreTakenAsTyped(t *testing.T) {
	r, err := plan("v1.0.0-rc.1", "Linux/AMD64, darwin/arm64 linux/amd64,", builtConsole)
	if err != nil || !slices.Equal(r.targets, []string{"linux/amd64", "darwin/arm64"}) {
		t.Errorf("got %v, %v", r.targets, err)
	}
}

// The scenario of a release opens only the archive for the machine that it runs on.
func TestWindowsGetsAZipWithEverything(t *testing.T) {
	t.Chdir("../..")
	files, err := sharedFiles()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := pack("windows", "top", files)
	if err != nil || archive.name != "top.zip" {
		t.Fatalf("got %s, %v", archive.name, err)
	}
	unpacked, err := zip.NewReader(bytes.NewReader(archive.content), int64(len(archive.content)))
	if err != nil {
		t.Fatal(err)
	}
	for name, part := range map[string]string{
		"README.md": "# Loupe", "docs/configuration.md": "loupe.yaml", "completions/loupe.ps1": "Register-ArgumentCompleter", "deploy/grafana/loupe.json": "loupe_kafka_up",
	} {
		if content, err := fs.ReadFile(unpacked, "top/"+name); err != nil || !bytes.Contains(content, []byte(part)) {
			t.Errorf("%s lacks %q: %v", name, part, err)
		}
	}
}
