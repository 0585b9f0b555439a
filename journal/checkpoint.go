package journal

import (
	"bufio"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

const checkpointVersion = 1

// Checkpoint is a signed statement of an event's hash, and so of everything up to that event.
// docs/journal/proof.md defines it. Hash, Key and Signature are in lower-case hex.
type Checkpoint struct {
	Version   int    `json:"checkpoint"`
	Seq       uint64 `json:"seq"`
	Hash      string `json:"hash"`
	Signed    string `json:"signed"` // when, by the signer's clock
	Key       string `json:"key"`    // the public one
	Signature string `json:"signature"`
}

// Sign makes a checkpoint of the event seq.
func Sign(key ed25519.PrivateKey, seq uint64, hash string, now time.Time) Checkpoint {
	c := Checkpoint{
		Version: checkpointVersion, Seq: seq, Hash: hash, Signed: now.UTC().Format(timeLayout),
		Key: hex.EncodeToString(key.Public().(ed25519.PublicKey)),
	}
	c.Signature = hex.EncodeToString(ed25519.Sign(key, c.statement()))
	return c
}

func (c Checkpoint) statement() []byte {
	return fmt.Appendf(nil, "loupe checkpoint %d\n%d\n%s\n%s\n", c.Version, c.Seq, c.Hash, c.Signed)
}

func (c Checkpoint) String() string {
	return fmt.Sprintf("the checkpoint signed at %s has event %d", c.Signed, c.Seq)
}

// Check proves that c is as its own key signed it. Whose key that is, is for the caller to know.
func (c Checkpoint) Check() error {
	if c.Version > checkpointVersion {
		return fmt.Errorf("%w: its version is %d, and this build reads up to %d", ErrNewer, c.Version, checkpointVersion)
	}
	key, signature := fromHex(c.Key, ed25519.PublicKeySize), fromHex(c.Signature, ed25519.SignatureSize)
	if _, err := time.Parse(timeLayout, c.Signed); err != nil || c.Version < 1 || c.Seq == 0 || fromHex(c.Hash, sha256.Size) == nil || key == nil || signature == nil {
		return errors.New("it is not a checkpoint, which has the fields checkpoint, seq, hash, signed, key and signature")
	} else if !ed25519.Verify(key, c.statement(), signature) {
		return errors.New("its signature is wrong, so it was changed after it was signed")
	}
	return nil
}

// fromHex returns nil unless text is that many bytes.
func fromHex(text string, size int) []byte {
	if decoded, err := hex.DecodeString(text); err == nil && len(decoded) == size {
		return decoded
	}
	return nil
}

// ReadCheckpoints reads one or more, and checks each.
func ReadCheckpoints(r io.Reader) (all []Checkpoint, _ error) {
	text := bufio.NewReader(r)
	if _, err := beginText(text); err != nil {
		return nil, err
	}
	for values := json.NewDecoder(text); ; {
		var c Checkpoint
		err := values.Decode(&c)
		if errors.Is(err, io.EOF) && all == nil {
			return nil, errEmpty
		} else if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			err = fmt.Errorf("it is not a checkpoint's JSON: %w", err)
		} else {
			err = c.Check()
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", len(all)+1, err)
		}
		all = append(all, c)
	}
}
