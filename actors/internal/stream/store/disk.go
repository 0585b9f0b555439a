package store

import "github.com/cockroachdb/pebble/v2/vfs"

// disk keeps failed writes from pebble, and marks the store as damaged instead. Pebble would try
// them again without a pause or an end, even inside Open, and never gets over one to its manifest.
type disk struct {
	vfs.FS
	db *DB
}

func (d disk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	created, err := d.FS.Create(name, category)
	if err != nil {
		_ = d.db.check(err)
		return vfs.NewMem().Create("lost", category)
	}
	return file{created, d.db}, nil
}

type file struct {
	vfs.File
	db *DB
}

func (f file) absorb(err error) error {
	_ = f.db.check(err)
	return nil
}

func (f file) Write(p []byte) (int, error) {
	_, err := f.File.Write(p)
	return len(p), f.absorb(err)
}

func (f file) Sync() error     { return f.absorb(f.File.Sync()) }
func (f file) SyncData() error { return f.absorb(f.File.SyncData()) }
