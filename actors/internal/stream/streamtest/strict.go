package streamtest

import "errors"

var errInsideScan = errors.New("the store was used inside Scan")

// Strict is a Store that holds its caller to the contract: it spoils the bytes that it lent once
// they have expired, and refuses to be used inside Scan.
type Strict struct {
	Held Store
	// LongestScan is the most entries that one Scan has visited.
	LongestScan int
	lent        []byte
	scanning    bool
}

// NewStrict returns an empty store.
func NewStrict() *Strict { return &Strict{Held: Store{}} }

func (s *Strict) enter() error {
	clear(s.lent)
	if s.lent = nil; s.scanning {
		return errInsideScan
	}
	return nil
}

// Get lends its result until the next call.
func (s *Strict) Get(key []byte) (_ []byte, err error) {
	if err = s.enter(); err == nil {
		s.lent, err = s.Held.Get(key)
	}
	return s.lent, err
}

// Put stores a value.
func (s *Strict) Put(key, value []byte) error {
	if err := s.enter(); err != nil {
		return err
	}
	return s.Held.Put(key, value)
}

// Delete removes a key.
func (s *Strict) Delete(key []byte) error {
	if err := s.enter(); err != nil {
		return err
	}
	return s.Held.Delete(key)
}

// Scan lends each entry until visit returns.
func (s *Strict) Scan(from, to []byte, visit func(key, value []byte) bool) error {
	if err := s.enter(); err != nil {
		return err
	}
	s.scanning = true
	defer func() { s.scanning = false }()
	visited := 0
	return s.Held.Scan(from, to, func(key, value []byte) bool {
		defer clear(key)
		defer clear(value)
		visited++
		s.LongestScan = max(s.LongestScan, visited)
		return visit(key, value)
	})
}
