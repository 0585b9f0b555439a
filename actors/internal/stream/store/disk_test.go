package store

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

type fullDisk struct{ vfs.FS }

type fullFile struct{ vfs.File }

func (d fullDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	created, err := d.FS.Create(name, category)
	return fullFile{created}, err
}

func (fullFile) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Err: syscall.ENOSPC}
}

func TestAFullDiskFailsAnOpenAndDoesNotHangIt(t *testing.T) {
	dir := t.TempDir()
	reopen := func() {
		db, err := Open(dir)
		if err == nil {
			err = db.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	reopen()
	opened := make(chan error, 1)
	go func() { _, err := openOn(fullDisk{vfs.Default}, dir); opened <- err }()
	select {
	case err := <-opened:
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v, want the disk's error", err)
		}
	case <-time.After(time.Minute):
		t.Fatal("Open hangs")
	}
	reopen()
}
