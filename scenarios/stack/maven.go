package stack

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

// fetchJars returns a cached directory that holds the dependencies of pom.
// Maven runs only the first time that a pom is seen.
func fetchJars(ctx context.Context, name string, pom []byte) (string, error) {
	return cached(ctx, "jars", name, pom, func(work, output string) error { return runMaven(ctx, work, pom, output) })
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
