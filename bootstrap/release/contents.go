package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// The modes of a release's files.
const (
	plain      fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

type file struct {
	name    string // with forward slashes
	mode    fs.FileMode
	content []byte
}

// sharedFiles is what every archive holds beside its binary.
func sharedFiles() ([]file, error) {
	files, err := completions()
	if err != nil {
		return nil, err
	}
	checkout := os.DirFS(".")
	for _, top := range []string{"README.md", "docs", "bootstrap/deploy"} {
		err := fs.WalkDir(checkout, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(checkout, path)
			files = append(files, file{strings.TrimPrefix(path, "bootstrap/"), plain, content})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("run this at the top of the checkout: %w", err)
		}
	}
	return files, nil
}

// completions are what loupe completion prints. The scripts ask the binary, and so hold nothing but its name.
func completions() ([]file, error) {
	var bash, zsh, fish, powerShell bytes.Buffer
	loupe := &cobra.Command{Use: "loupe"}
	err := errors.Join(loupe.GenBashCompletionV2(&bash, true), loupe.GenZshCompletion(&zsh),
		loupe.GenFishCompletion(&fish, true), loupe.GenPowerShellCompletionWithDesc(&powerShell))
	return []file{
		{"completions/loupe.bash", plain, bash.Bytes()}, {"completions/_loupe", plain, zsh.Bytes()},
		{"completions/loupe.fish", plain, fish.Bytes()}, {"completions/loupe.ps1", plain, powerShell.Bytes()},
	}, err
}
