package mask

import (
	"fmt"
	"hash/fnv"
)

// Fingerprint is the same in every process for topics that mask alike. It is zero if nothing is masked.
func (t *Topic) Fingerprint() uint64 {
	if t == nil {
		return 0
	}
	hash := fnv.New64a()
	for part, f := range t.parts {
		if f == nil {
			continue
		}
		_, _ = fmt.Fprintf(hash, "%d %d\n", part, f.whole) // a hash never fails
		for _, r := range f.named {
			_, _ = fmt.Fprintf(hash, "%q %t %d\n", r.path, r.anchored, r.mode)
		}
	}
	return hash.Sum64()
}
