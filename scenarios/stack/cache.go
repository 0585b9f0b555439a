package stack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// cached returns the directory that fetch makes from a recipe, and calls fetch only the first
// time that the recipe is seen. fetch may leave what it likes in work.
func cached(ctx context.Context, kind, name string, recipe []byte, fetch func(work, output string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "loupe", kind)
	sum := sha256.Sum256(recipe)
	dir := filepath.Join(cache, fmt.Sprintf("%s-%x", name, sum[:6]))
	if exists(dir) {
		return dir, nil
	}

	if err := os.MkdirAll(cache, 0o750); err != nil {
		return "", err
	}
	// A package manager's own cache may not be safe for two writers.
	unlock, err := lockDirectory(ctx, cache)
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(dir) {
		return dir, nil
	}

	work, err := os.MkdirTemp(cache, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	fetched := filepath.Join(work, kind)
	if err := fetch(work, fetched); err != nil {
		return "", err
	}
	// The directory appears whole or not at all.
	if err := os.Rename(fetched, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
