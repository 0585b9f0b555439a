//go:build linux && amd64

package chaos

import (
	"encoding/binary"
	"errors"
	"os"
	"reflect"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// Go reads the clock without libc, and a time namespace moves only the monotonic one. So the
// server's process replaces its own time.Now, which reaches every library in it.

var (
	bootTime  = time.Now()
	clockSkew atomic.Int64 // in seconds
)

// skewedNow moves the wall clock and leaves the monotonic reading, as a step of the system's clock does.
func skewedNow() time.Time {
	now := bootTime.Add(time.Since(bootTime))
	const secondsShift = 30 // in a Time's first word
	*(*int64)(unsafe.Pointer(&now)) += clockSkew.Load() << secondsShift
	return now
}

// takeOverClock makes time.Now jump to skewedNow, and proves that it does.
func takeOverClock() error {
	from, to := reflect.ValueOf(time.Now).UnsafePointer(), reflect.ValueOf(skewedNow).UnsafePointer()
	page := unsafe.Slice((*byte)(unsafe.Add(from, -int(uintptr(from))%os.Getpagesize())), os.Getpagesize())
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC); err != nil {
		return err
	}
	const jump, jumpSize = 0xe9, 5
	code := [8]byte{jump}
	binary.LittleEndian.PutUint32(code[1:], uint32(uintptr(to)-uintptr(from)-jumpSize))
	atomic.StoreUint64((*uint64)(from), binary.LittleEndian.Uint64(code[:]))
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		return err
	}

	defer clockSkew.Store(clockSkew.Swap(-3600))
	if now := time.Now(); now.Before(bootTime) || bootTime.UTC().Sub(now).Round(time.Hour) != time.Hour {
		return errors.New("this Go's time.Now cannot be stepped")
	}
	return nil
}
