package stack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

// fetchJars returns a cached directory that holds the dependencies of pom.
// Maven runs only the first time that a pom is seen.
func fetchJars(ctx context.Context, name string, pom []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "loupe", "jars")
	sum := sha256.Sum256(pom)
	jars := filepath.Join(cache, fmt.Sprintf("%s-%x", name, sum[:6]))
	if exists(jars) {
		return jars, nil
	}

	if err := os.MkdirAll(cache, 0o750); err != nil {
		return "", err
	}
	// Maven's local repository is not safe for two writers.
	unlock, err := lockDirectory(ctx, cache)
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(jars) {
		return jars, nil
	}

	work, err := os.MkdirTemp(cache, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	fetched := filepath.Join(work, "jars")
	if err := runMaven(ctx, work, pom, fetched); err != nil {
		return "", err
	}
	// The directory appears whole or not at all.
	if err := os.Rename(fetched, jars); err != nil && !exists(jars) {
		return "", err
	}
	return jars, nil
}

func runMaven(ctx context.Context, work string, pom []byte, output string) error {
	mvn, err := findProgram("mvn", "Apache Maven")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, mvn, "--batch-mode", "--quiet", copyDependencies, "-DoutputDirectory="+output)
	cmd.Dir = work
	cmd.SysProcAttr = dieWithParent()
	_, err = run(ctx, "mvn", cmd)
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
