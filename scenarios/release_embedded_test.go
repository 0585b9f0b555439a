//go:build !real

package scenarios

import (
	"debug/buildinfo"
	"debug/elf"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "loupe/scenarios/harness"
)

var withRelease = flag.Bool("release", false, "run the scenarios that build Loupe and install it")

const releasedVersion = "v0.0.0-scenario"

func onlyForARelease(t *testing.T) {
	if !*withRelease {
		t.Skip("it belongs to task test:long:release, which gives -release")
	}
}

// unpacked is a release's directory, outside the checkout.
type unpacked struct {
	dir, binary string
	kafka       *cluster
}

func (u unpacked) file(name string) string { return filepath.Join(u.dir, name) }

func TestReleaseArchive(t *testing.T) {
	onlyForARelease(t)
	out, name := t.TempDir(), "loupe_"+releasedVersion+"_linux_"+runtime.GOARCH
	succeeds(t, "..", "go", "run", "./bootstrap/release", "-version", releasedVersion, "-targets", "linux/"+runtime.GOARCH, "-out", out)
	Equal(t, "the checksums", succeeds(t, out, "sha256sum", "--check", "loupe_"+releasedVersion+"_checksums.txt"), name+".tar.gz: OK\n")
	succeeds(t, out, "tar", "-xzf", name+".tar.gz")
	u := unpacked{filepath.Join(out, name), filepath.Join(out, name, "loupe"), startCluster(t)}

	t.Run("binary", u.isStaticAndStripped)
	t.Run("demo", u.runsTheDemo)
	t.Run("completions", u.completes)
	t.Run("systemd", u.runsAsAUnit)
	t.Run("Dockerfile", u.runsAsAnImage)
	t.Run("Kubernetes", u.runsAsAPod)
}

func (u unpacked) isStaticAndStripped(t *testing.T) {
	binary, err := elf.Open(u.binary)
	Check(t, err)
	defer func() { Check(t, binary.Close()) }()
	linked := slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC })
	Equal(t, "linked at run time", linked, false)
	Equal(t, "symbols or debugging data", binary.Section(".symtab") != nil || binary.Section(".debug_info") != nil, false)
	info, err := buildinfo.ReadFile(u.binary)
	Check(t, err)
	Equal(t, "built without this machine's paths", strings.Contains(info.String(), "-trimpath=true"), true)
	Equal(t, "the version", succeeds(t, u.dir, u.binary, "version"), "loupe "+releasedVersion+"\n")
}

func (u unpacked) runsTheDemo(t *testing.T) {
	server := Ready(RunBinary(t, u.binary, u.dir, []string{onAFreePort, "TMPDIR=" + t.TempDir()}, "demo"))
	admin := demoWorks(t, server)
	servesConsole(t, server)
	Equal(t, "the version in the API", admin.Get("/api/config").Value(`lenses\.version`).Str, releasedVersion)
	Equal(t, "the version in the metrics", admin.Metrics()[`loupe_build_info{version="`+releasedVersion+`"}`], "1")
	t.Run("dashboard", func(t *testing.T) { dashboardDraws(t, u.file("deploy/"+dashboardFile), server) })
	server.Terminate()
}

// completes presses Tab in an interactive bash, and has the line printed where it would have run.
func (u unpacked) completes(t *testing.T) {
	for shell, script := range map[string]string{"bash": "loupe.bash", "zsh": "_loupe", "fish": "loupe.fish", "powershell": "loupe.ps1"} {
		Equal(t, "the script for "+shell, textOf(t, u.file("completions/"+script)), succeeds(t, u.dir, u.binary, "completion", shell))
	}
	dir := t.TempDir()
	Check(t, os.Mkdir(filepath.Join(dir, "prod-data"), 0o700))
	for _, file := range []string{"prod.yaml", "query.sql", "mine.yaml", "mine.txt"} {
		Check(t, os.WriteFile(filepath.Join(dir, file), nil, 0o600))
	}
	t.Setenv("PATH", u.dir+":"+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	for typed, want := range map[string]string{
		"jou\tver":                        "journal verify",
		"serve --bro":                     "serve --brokers",
		"serve --config mi":               "serve --config mine.yaml",
		"serve --data-dir pr":             "serve --data-dir prod-data/",
		"serve --listen pr":               "serve --listen pr",
		"query --format j\tqu":            "query --format jsonl query.sql",
		"export --dir=saved quo\tac":      "export --dir=saved quotas acls",
		"journal log --type topic.parti":  "journal log --type topic.partitions_added",
		"journal state --kind topics,quo": "journal state --kind topics,quotas",
	} {
		keys := ". /usr/share/bash-completion/bash_completion; . " + u.file("completions/loupe.bash") + "\nloupe " + typed + "\t\x01echo \n"
		got := succeeds(t, dir, "setsid", "--wait", "sh", "-c", `printf %s "$0" | bash --norc -i 2>/dev/null`, keys)
		Equal(t, "bash's line after "+typed, got, "loupe "+want+"\n")
	}
	fish := succeeds(t, dir, "fish", "--no-config", "-c", "source "+u.file("completions/loupe.fish")+`; complete -C "loupe query --format "`)
	Equal(t, "what fish offers", strings.Fields(fish), []string{"csv", "jsonl", "table"})
	succeeds(t, dir, "zsh", "-n", u.file("completions/_loupe"))
}

// TestReleaseFromAClone sees only what is committed.
func TestReleaseFromAClone(t *testing.T) {
	onlyForARelease(t)
	checkout, err := filepath.Abs("..")
	Check(t, err)
	r := readme{kafka: startCluster(t), dir: t.TempDir(), builds: true}
	succeeds(t, r.dir, "git", "clone", "--quiet", "file://"+checkout, ".")
	refusal := succeeds(t, r.dir, "sh", "-c", "! go run ./bootstrap/release")
	Equal(t, "a release without the console", strings.Contains(refusal, "the console is not built"), true)
	r.follow(t, textOf(t, filepath.Join(r.dir, "README.md")))
	Equal(t, "what the commands left for git to see", succeeds(t, r.dir, "git", "status", "--porcelain"), "")
}
