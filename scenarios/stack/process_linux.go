package stack

import "syscall"

// dieWithParent has the kernel kill a child when the thread that started it ends.
// The child gets its own process group so that Ctrl-C reaches only its owner.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
