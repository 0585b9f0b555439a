package journal

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	archiveDir    = "archive" // beside the journal's file
	archiveSuffix = ".jsonl.gz"
)

// ErrArchive occurs when the events asked for are in an archive that is missing or damaged.
var ErrArchive = errors.New("an archive cannot be read")

// block is a chunk of archived events. Each is a gzip member of its own, so that it can be read
// without those before it. The blocks bucket lists them under their first seq.
type block struct {
	File      string    `json:"file"`
	Offset    int64     `json:"offset"`
	First     uint64    `json:"first"`
	Last      uint64    `json:"last"`
	FirstTime time.Time `json:"firstTime"`
	LastTime  time.Time `json:"lastTime"`
	Hash      string    `json:"hash"` // of the last event
}

// decodeBlock returns nil for a cursor's nil key.
func decodeBlock(k, stored []byte) (*block, error) {
	if k == nil {
		return nil, nil
	}
	b := new(block)
	if json.Unmarshal(stored, b) != nil || b.First != number(k) || b.Last < b.First {
		return nil, fmt.Errorf("%w: the list of archives cannot be read at event %d", ErrDamaged, number(k))
	}
	return b, nil
}

// blockUpTo returns the last block that starts at or before seq, or nil.
func blockUpTo(tx *bolt.Tx, seq uint64) (*block, error) {
	if blocks := tx.Bucket(blocksBucket); blocks != nil {
		return decodeBlock(floor(blocks, seq))
	}
	return nil, nil
}

// blockFrom returns the first block that ends at or after seq, or nil.
func blockFrom(tx *bolt.Tx, seq uint64) (*block, error) {
	if b, err := blockUpTo(tx, seq); err != nil || b != nil && b.Last >= seq {
		return b, err
	} else if blocks := tx.Bucket(blocksBucket); blocks != nil {
		return decodeBlock(blocks.Cursor().Seek(key(seq + 1)))
	}
	return nil, nil
}

func (j *Journal) archivePath(file string) string {
	return filepath.Join(j.beside(archiveDir), file)
}

func (j *Journal) unreadableArchive(b *block, cause error) error {
	if failed, ok := errors.AsType[*os.PathError](cause); ok {
		cause = failed.Err
	}
	return fmt.Errorf("%w: event %d is in %s: %w; put a good copy of that file there", ErrArchive, b.First, j.archivePath(b.File), cause)
}

// readBlock needs no transaction, so a slow disk under the archives does not stall the writer.
func (j *Journal) readBlock(b *block) (events []storedEvent, _ error) {
	text, err := readMember(j.archivePath(b.File), b.Offset)
	if err != nil {
		return nil, j.unreadableArchive(b, err)
	}
	for line := range bytes.Lines(text) {
		events = append(events, storedEvent{SeqOf(line), bytes.TrimSuffix(line, []byte("\n"))})
	}
	if SeqOf(text) != b.First || !bytes.HasSuffix(text, []byte(hashField+b.Hash+"\"}\n")) {
		return nil, j.unreadableArchive(b, errors.New("it holds other events"))
	}
	return events, nil
}

func readMember(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	member, err := gzip.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return io.ReadAll(member)
}

// CheckArchives returns an ErrArchive for the first archive file that is not in its place.
func (j *Journal) CheckArchives() error {
	var firsts []*block
	err := j.view(func(tx *bolt.Tx) error {
		blocks := tx.Bucket(blocksBucket)
		if blocks == nil {
			return nil
		}
		return blocks.ForEach(func(k, stored []byte) error {
			b, err := decodeBlock(k, stored)
			if err == nil && b.Offset == 0 {
				firsts = append(firsts, b)
			}
			return err
		})
	})
	for _, b := range firsts {
		if _, err := os.Stat(j.archivePath(b.File)); err != nil {
			return j.unreadableArchive(b, err)
		}
	}
	return err
}
