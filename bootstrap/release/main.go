// Command release builds Loupe's archives and their checksums. Run it at the top of the checkout.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loupe/http/console"
)

var (
	platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	// A version goes into file names, the linker's flags and an image's tag.
	versionForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
)

// release is what to build, and where to put it.
type release struct {
	version, out string
	targets      []string
}

func main() {
	version := flag.String("version", "", "what the binaries report (default: what git describe says)")
	targets := flag.String("targets", strings.Join(platforms, ","), "platforms to build for, separated by commas")
	out := flag.String("out", "dist", "directory for the archives and their checksums")
	flag.Parse()
	r, err := plan(*version, *targets, console.Files())
	if flag.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag; give -version, -targets or -out", flag.Arg(0))
	} else if r.out = *out; err == nil {
		err = r.make()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// plan refuses a release before anything is built. The binaries will embed the same console as this command does.
func plan(version, targets string, consoleFiles fs.FS) (r release, err error) {
	if _, err := fs.Stat(consoleFiles, "index.html"); err != nil {
		return r, errors.New("the console is not built, and no release goes without it; run go generate ./...")
	}
	for _, target := range strings.Fields(strings.ToLower(strings.ReplaceAll(targets, ",", " "))) {
		if !slices.Contains(platforms, target) {
			return r, fmt.Errorf("%q is not one of %s", target, strings.Join(platforms, ", "))
		} else if !slices.Contains(r.targets, target) {
			r.targets = append(r.targets, target)
		}
	}
	if r.targets == nil {
		return r, errors.New("-targets names no platform")
	}
	if version == "" {
		described, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output()
		if err != nil {
			return r, fmt.Errorf("give -version, since git cannot describe this directory: %w", err)
		}
		version = strings.TrimSpace(string(described))
	}
	if r.version = version; !versionForm.MatchString(version) {
		return r, fmt.Errorf("the version %q may have only letters, digits, '.', '_' and '-'; give another with -version", version)
	}
	return r, nil
}

// make builds every target before it writes anything, so that a failure leaves no half of a release.
func (r release) make() error {
	shared, err := sharedFiles()
	if err != nil {
		return err
	}
	var outputs []file
	var sums []byte
	for _, target := range r.targets {
		fmt.Println("building", target)
		system, processor, _ := strings.Cut(target, "/")
		binary, err := r.build(system, processor)
		if err != nil {
			return fmt.Errorf("build for %s: %w", target, err)
		}
		archive, err := pack(system, fmt.Sprintf("loupe_%s_%s_%s", r.version, system, processor), append([]file{binary}, shared...))
		if err != nil {
			return err
		}
		outputs, sums = append(outputs, archive), fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.content), archive.name)
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	for _, f := range append(outputs, file{"loupe_" + r.version + "_checksums.txt", plain, sums}) {
		path := filepath.Join(r.out, f.name)
		if err := os.WriteFile(path, f.content, f.mode); err != nil {
			return err
		}
		fmt.Println("wrote", path)
	}
	return nil
}

func (r release) build(system, processor string) (binary file, err error) {
	dir, err := os.MkdirTemp("", "loupe-release-")
	if err != nil {
		return binary, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what is left is in the temporary directory
	binary = file{name: "loupe", mode: executable}
	if system == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(dir, binary.name)
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X loupe/bootstrap.releaseVersion="+r.version, "-o", path, "./bootstrap/loupe")
	// The baseline processors, whatever this machine's own Go is set to.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor, "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return binary, err
	}
	binary.content, err = os.ReadFile(path)
	return binary, err
}
