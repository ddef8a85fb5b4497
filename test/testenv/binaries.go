package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ErrNotInstalled is wrapped by the error for a server whose binary was not found.
var ErrNotInstalled = errors.New("not installed")

// Debian and Homebrew keep Postgres's server programs off PATH.
var installDirs = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/opt/homebrew/bin",
	"/usr/sbin",
}

// findBinary looks on PATH, then where package managers install, newest version first.
func findBinary(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return filepath.EvalSymlinks(path)
	}
	for _, dir := range installDirs {
		paths, _ := filepath.Glob(filepath.Join(dir, name))
		if len(paths) > 0 {
			return slices.Max(paths), nil
		}
	}
	return "", fmt.Errorf("%s is %w", name, ErrNotInstalled)
}

// findCached prefers the version that the Makefile has put in the project's .cache.
func findCached(name, pattern string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("find %s: %w", name, err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			if paths, _ := filepath.Glob(filepath.Join(dir, ".cache", "bin", pattern)); len(paths) > 0 {
				return slices.Max(paths), nil
			}
			break
		}
	}
	return findBinary(name)
}
