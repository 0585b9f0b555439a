package stack

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// stopGrace is how long a cancelled JVM has to run its shutdown hooks.
const stopGrace = 10 * time.Second

// jvm runs main classes from one directory of jars.
type jvm struct {
	java    string
	jars    string
	tempDir string // a killed JVM leaves its unpacked native libraries behind
	archive string // of classes that are loaded already, if there is one
}

// newJVM finds Java and the dependencies of pom.
func newJVM(ctx context.Context, name string, pom []byte, tempDir string) (jvm, error) {
	java, err := findProgram("java", "Java 17 or later")
	if err != nil {
		return jvm{}, err
	}
	jars, err := fetchJars(ctx, name, pom)
	if err != nil {
		return jvm{}, err
	}
	return jvm{java: java, jars: jars, tempDir: tempDir}, nil
}

// command prepares a JVM that trades peak speed for a quick start.
// When ctx ends it is asked to stop, then killed.
func (j jvm) command(ctx context.Context, options []string, mainClass string, args ...string) *exec.Cmd {
	common := []string{
		"-XX:+UseSerialGC",
		"-XX:TieredStopAtLevel=1",
		"-XX:-UsePerfData",
		"-XX:+ExitOnOutOfMemoryError",
		// The JVM's own warnings would otherwise go to standard output.
		"-Xlog:disable", "-Xlog:all=warning:stderr",
		"-Dfile.encoding=UTF-8",
		"-Djava.net.preferIPv4Stack=true",
		"-Djava.io.tmpdir=" + j.tempDir,
		"-cp", filepath.Join(j.jars, "*"),
	}
	if j.archive != "" {
		common = append(common, "-XX:SharedArchiveFile="+j.archive)
	}
	cmd := exec.CommandContext(ctx, j.java, slices.Concat(common, options, []string{mainClass}, args)...)
	cmd.SysProcAttr = dieWithParent()
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			return cmd.Process.Kill() // Windows has no SIGTERM
		}
		return nil
	}
	cmd.WaitDelay = stopGrace
	return cmd
}

// compile writes source to file, and its classes to the directory output.
func (j jvm) compile(ctx context.Context, file string, source []byte, output string) error {
	javac, err := findProgram("javac", "a JDK, 17 or later")
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, source, 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, javac, "--release", "17", "-proc:none", "-cp", filepath.Join(j.jars, "*"), "-d", output, file)
	cmd.SysProcAttr = dieWithParent()
	_, err = run(ctx, "javac", cmd)
	return err
}
