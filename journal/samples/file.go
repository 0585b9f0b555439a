package samples

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"loupe/journal/internal/damage"
)

func openFile(path string) (db *bolt.DB, err error) {
	open := func(prepare func(*bolt.Tx) error) (err error) {
		if db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second}); err != nil {
			return err
		}
		return db.Update(prepare)
	}
	err = guarded(open, func(tx *bolt.Tx) error {
		for _, name := range [][]byte{minutes.bucket, hours.bucket, rowsBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && db != nil {
		_ = db.Close() // the file is about to be replaced
	}
	return db, err
}

var errDamaged = errors.New("the samples file is damaged and may be deleted")

func guarded(transact func(func(*bolt.Tx) error) error, body func(*bolt.Tx) error) error {
	return damage.Survive(errDamaged, func() error { return transact(body) })
}
