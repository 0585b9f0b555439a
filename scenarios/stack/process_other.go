//go:build !linux

package stack

import "syscall"

// dieWithParent has no equivalent here: a child outlives a parent that crashes.
func dieWithParent() *syscall.SysProcAttr { return nil }
