package journal

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"loupe/journal/event"
	"loupe/journal/state"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, options Options) *Journal {
	t.Helper()
	j, err := Open(path, options)
	check(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "journal.db") }

func readAll(t *testing.T, j *Journal, q Query) (entries []Entry) {
	t.Helper()
	for entry, err := range j.Read(t.Context(), q) {
		check(t, err)
		entries = append(entries, entry)
	}
	return entries
}

// edit changes a closed journal behind its back.
func edit(t *testing.T, path string, change func(*bolt.Tx) error) {
	t.Helper()
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, errors.Join(db.Update(change), db.Close()))
}

func created(topic string) event.Draft {
	return event.CreateTopic.Succeeded.New(event.TopicSubject("a", topic), "ann", event.Change[event.Topic]{After: &event.Topic{Partitions: 1}})
}

func randomDraft(random *rand.Rand) event.Draft {
	environment, name, user := fmt.Sprint("env", random.IntN(2)), fmt.Sprint("name", random.IntN(12)), fmt.Sprint("user", random.IntN(3))
	topic, request := event.TopicSubject(environment, name), fmt.Sprint("request", random.IntN(20))
	shape := &event.Topic{Partitions: random.Int32N(9), Configs: map[string]string{"k": fmt.Sprint(random.Int64())}}
	switch random.IntN(7) {
	case 0:
		return event.CreateTopic.Requested.New(topic, user, event.Request[event.Topic]{Action: "create", Intended: shape}).For(request)
	case 1:
		return event.DeleteTopic.Succeeded.New(topic, user, event.Change[event.Topic]{Before: shape}).For(request)
	case 2:
		return event.GroupStatusChanged.New(event.GroupSubject(environment, name, []string{name}), event.Loupe, event.StatusChange{After: event.GroupStalled})
	case 3:
		return event.LoggedIn.New(event.UserSubject(user), user, event.Login{Secret: name, Expires: time.Unix(random.Int64N(1<<31), 0).UTC()})
	case 4:
		return event.LoggedOut.New(event.UserSubject(user), user, event.Logouts{Secrets: []string{name}})
	}
	return event.ReconfigureTopic.Succeeded.New(topic, user, event.Change[event.Topic]{After: shape})
}

// fillRandomly appends events under a clock that sometimes steps back, and restarts now and then.
func fillRandomly(t *testing.T, path string, random *rand.Rand, events int) *Journal {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	options := Options{SnapshotEvery: 400, IndexEvery: 700, Now: func() time.Time {
		now = now.Add(time.Duration(random.IntN(3000)-700) * time.Millisecond)
		return now
	}}
	j := open(t, path, options)
	for int(j.Head()) < events {
		drafts := make([]event.Draft, 1+random.IntN(60))
		for i := range drafts {
			drafts[i] = randomDraft(random)
		}
		check(t, j.Append(drafts...))
		if random.IntN(25) == 0 {
			check(t, j.Close())
			j = open(t, path, options)
		}
	}
	return j
}

func TestStateIsTheSameFromTheHeadFromSnapshotsAndFromNothing(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 1)), newPath(t)
	j := fillRandomly(t, path, random, 2000)
	check(t, j.Verify(t.Context()))
	folded := state.New()
	for _, entry := range readAll(t, j, Query{}) {
		check(t, folded.Apply(entry.Event))
		if random.IntN(150) == 0 {
			replayed, err := j.StateAt(entry.Seq)
			check(t, err)
			if diff := cmp.Diff(folded, replayed); diff != "" {
				t.Fatalf("the state at %d:\n%s", entry.Seq, diff)
			}
		}
	}
	for name, damage := range map[string]func(*bolt.Tx) error{
		"nothing": func(tx *bolt.Tx) error {
			if n := tx.Bucket(snapshotsBucket).Stats().KeyN; n == 0 {
				return errors.New("there are no snapshots")
			}
			return nil
		},
		"a changed snapshot": func(tx *bolt.Tx) error {
			k, stored := tx.Bucket(snapshotsBucket).Cursor().Last()
			return tx.Bucket(snapshotsBucket).Put(k, bytes.ReplaceAll(stored, []byte("name1"), []byte("evil1")))
		},
		"no caches": func(tx *bolt.Tx) error {
			return errors.Join(tx.DeleteBucket(snapshotsBucket), tx.DeleteBucket(indexBucket))
		},
	} {
		want := len(readAll(t, j, Query{Stream: "topic/name3"}))
		check(t, j.Close())
		edit(t, path, damage)
		j = open(t, path, Options{SnapshotEvery: 400, IndexEvery: 700})
		if diff := Fold(j, func(head *state.State) string { return cmp.Diff(folded, head) }); diff != "" {
			t.Errorf("the head after %s:\n%s", name, diff)
		}
		if got := len(readAll(t, j, Query{Stream: "topic/name3"})); got != want {
			t.Errorf("after %s a stream has %d events, want %d", name, got, want)
		}
	}
}

func TestIndexedQueriesAgreeWithAPlainFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	j := fillRandomly(t, newPath(t), random, 3300)
	all := readAll(t, j, Query{})
	if !slices.IsSortedFunc(all, func(a, b Entry) int { return a.Time.Compare(b.Time) }) {
		t.Fatal("time went backwards")
	}
	for range 40 {
		pick := func() Entry { return all[random.IntN(len(all))] }
		var q Query
		for _, narrow := range []func(){
			func() { q.After = pick().Seq },
			func() { q.From = pick().Time },
			func() { q.To = pick().Time },
			func() { q.Stream = pick().Stream },
			func() { q.Types = []string{pick().Type, pick().Type} },
			func() { q.User = pick().User },
		} {
			if random.IntN(3) == 0 {
				narrow()
			}
		}
		var got, want []uint64
		for _, e := range all {
			if e.Seq > q.After && !e.Time.Before(q.From) && (q.To.IsZero() || !e.Time.After(q.To)) && (q.Stream == "" || q.Stream == e.Stream) &&
				(q.Types == nil || slices.Contains(q.Types, e.Type)) && (q.User == "" || q.User == e.User) {
				want = append(want, e.Seq)
			}
		}
		for _, e := range readAll(t, j, q) {
			got = append(got, e.Seq)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v gave %d events, want %d", q, len(got), len(want))
		}
	}
}

func TestFollowersGetEveryEventOnceWhileManyWrite(t *testing.T) {
	const writers, each = 16, 100
	j := open(t, newPath(t), Options{})
	sleeper := j.Cursor(Query{})
	follow := func(c *Cursor) {
		for seq := uint64(0); seq < writers*each; {
			<-c.Ready()
			entries, err := c.Next()
			for _, entry := range entries {
				if seq++; entry.Seq != seq {
					err = fmt.Errorf("got event %d, want %d", entry.Seq, seq)
				}
			}
			if err != nil {
				t.Error(err)
				return
			}
		}
	}
	var wg sync.WaitGroup
	wg.Go(func() { follow(j.Cursor(Query{})) })
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				name := fmt.Sprint(w, "-", i)
				if err := j.Append(created(name)); err != nil || !Fold(j, func(s *state.State) bool { return s.Environment("a").Topics[name].Partitions == 1 }) {
					t.Errorf("%s is not in the state after Append: %v", name, err)
				}
			}
		})
	}
	wg.Wait()
	follow(sleeper)
	check(t, j.Verify(t.Context()))
}

func TestTamperingIsFoundAndNamed(t *testing.T) {
	for name, tamper := range map[string]func(*bolt.Bucket) error{
		"changed": func(b *bolt.Bucket) error {
			return b.Put(key(3), bytes.Replace(b.Get(key(3)), []byte("ann"), []byte("bob"), 1))
		},
		"removed": func(b *bolt.Bucket) error { return b.Delete(key(2)) },
		"garbled": func(b *bolt.Bucket) error { return b.Put(key(3), []byte("{")) },
	} {
		for _, snapshotEvery := range []int{1, 100} {
			path := newPath(t)
			j := open(t, path, Options{SnapshotEvery: snapshotEvery})
			check(t, errors.Join(j.Append(created("a"), created("b"), created("c"), created("d")), j.Close()))
			edit(t, path, func(tx *bolt.Tx) error { return tamper(tx.Bucket(eventsBucket)) })
			j, err := Open(path, Options{})
			if err == nil { // a start checks only what follows the last snapshot
				err = errors.Join(j.Verify(t.Context()), j.Close())
			}
			if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "event 3") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestFileThatCannotBeTrustedIsRefusedUntouched(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			file, err := os.ReadFile(path)
			check(t, errors.Join(err, os.WriteFile(path, change(file), 0o600)))
		}
	}
	for name, bad := range map[string]struct {
		spoil func(*testing.T, string)
		want  error
	}{
		"a newer format": {func(t *testing.T, path string) {
			edit(t, path, func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, key(formatVersion+1)) })
		}, ErrNewer},
		"a newer event": {func(t *testing.T, path string) {
			edit(t, path, func(tx *bolt.Tx) error {
				k, stored := tx.Bucket(eventsBucket).Cursor().Last()
				last, _ := decode(number(k), stored)
				draft := created("future")
				draft.Version++
				encoded, _ := draft.Encode()
				return tx.Bucket(eventsBucket).Put(key(last.Seq+1), last.link().next(draft, encoded, time.Now()).Bytes)
			})
		}, ErrNewer},
		"another program's": {func(t *testing.T, path string) {
			edit(t, path, func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) })
		}, ErrDamaged},
		"empty":     {rewrite(func([]byte) []byte { return nil }), ErrDamaged},
		"text":      {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("text"), 9000) }), ErrDamaged},
		"cut short": {rewrite(func(file []byte) []byte { return file[:len(file)/4] }), ErrDamaged},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			check(t, fillRandomly(t, path, rand.New(rand.NewPCG(3, 3)), 300).Close())
			bad.spoil(t, path)
			before, _ := os.ReadFile(path)
			_, err := Open(path, Options{})
			if after, _ := os.ReadFile(path); !errors.Is(err, bad.want) || !bytes.Equal(before, after) {
				t.Errorf("got %v, want %v and no change to the file", err, bad.want)
			}
		})
	}
}

func TestSecretsStayBesideTheChainAndCanBeErased(t *testing.T) {
	j := open(t, newPath(t), Options{})
	in, out := created("a"), created("b")
	in.Secrets, out.Secrets = map[string][]byte{"one": []byte("hush"), "two": []byte("hush")}, map[string][]byte{"one": nil}
	check(t, j.Append(in, out))
	secrets, err := j.Secrets()
	check(t, err)
	if diff := cmp.Diff(map[string][]byte{"two": []byte("hush")}, secrets); diff != "" || bytes.Contains(readAll(t, j, Query{})[0].Bytes, []byte("hush")) {
		t.Errorf("the secret is in the event, or the store differs:\n%s", diff)
	}
}

func TestHeldBackEventsAreWrittenOnceThereIsRoom(t *testing.T) {
	j := open(t, newPath(t), Options{MaxBytes: 1 << 20})
	huge := event.QueryStarted.New(event.QuerySubject("a", 1, nil), "ann", event.QueryStart{SQL: strings.Repeat("x", 2<<20)}).For("r")
	check(t, j.Append(created("before")))
	check(t, j.AppendEventually(huge))
	if err := j.Append(created("refused"), created("with it")); !errors.Is(err, ErrUnwritable) || j.Writable() == nil || j.Head() != 1 {
		t.Fatalf("got %v, with the head at %d", err, j.Head())
	}

	waiting := j.Cursor(Query{After: 1})
	check(t, j.db.Update(func(*bolt.Tx) error { j.db.MaxSize = 0; return nil })) // under the writer's lock
	<-waiting.Ready()
	var types []string
	for _, entry := range readAll(t, j, Query{}) {
		types = append(types, entry.Type)
	}
	if diff := cmp.Diff([]string{"topic.created", "journal.recovered", "query.started"}, types); diff != "" {
		t.Error(diff)
	}
	check(t, errors.Join(j.Writable(), j.Verify(t.Context())))
}

func FuzzEventSurvivesTheFile(f *testing.F) {
	f.Add("orders", "ann", `SELECT '<a>,"hash":"' FROM t`)
	f.Add("a\nb\x00", "\u2028", "\xff")
	f.Fuzz(func(t *testing.T, name, user, sql string) {
		draft := event.QueryStarted.New(event.Subject{Stream: name}, user, event.QueryStart{SQL: sql})
		encoded, err := draft.Encode()
		check(t, err)
		start := link{hash: genesis}
		written := start.next(draft, encoded, time.Now())
		read, err := decode(1, written.Bytes)
		check(t, errors.Join(err, start.check(read)))
		if bytes.ContainsAny(written.Bytes, "\r\n") || !bytes.Equal(read.Data, draft.Data) {
			t.Errorf("stored as %q", written.Bytes)
		}
	})
}
