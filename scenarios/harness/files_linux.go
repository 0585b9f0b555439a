package harness

import "golang.org/x/sys/unix"

// LimitFiles makes the process's writes fail past the first size bytes of any file, until lift is called.
func (p *Process) LimitFiles(size uint64) (lift func()) {
	p.t.Helper()
	var usual unix.Rlimit
	Check(p.t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, nil, &usual))
	Check(p.t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: usual.Max}, nil))
	return func() { Check(p.t, unix.Prlimit(p.PID(), unix.RLIMIT_FSIZE, &usual, nil)) }
}
