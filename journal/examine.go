package journal

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// Examine is OpenStopped for one who wants to know how a start would go. It fails where Open
// would, and folds the events, so that Fold and Unseal work.
func Examine(path string) (*Journal, error) {
	j, err := OpenStopped(path)
	if err != nil {
		return nil, err
	} else if j.flaw != nil {
		return nil, j.failToOpen(j.flaw)
	}
	head, err := j.StateAt(j.Head())
	if err != nil {
		return nil, j.failToOpen(err)
	}
	j.head = head
	return j, nil
}

// Format returns the number of the file's layout.
func (j *Journal) Format() (format uint64, err error) {
	err = j.view(func(tx *bolt.Tx) error { format = number(tx.Bucket(metaBucket).Get(formatKey)); return nil })
	return format, err
}

// CanRead returns an ErrNewer for a format that this build does not know.
func CanRead(format uint64) error {
	if format > formatVersion {
		return fmt.Errorf("%w: its format is %d, and this build reads up to %d", ErrNewer, format, formatVersion)
	}
	return nil
}
