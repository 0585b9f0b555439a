package access

import (
	"context"
	"reflect"

	"github.com/google/uuid"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// editor changes a roster of its own, and gathers the events that say how.
type editor struct {
	*roster
	by     string
	drafts []event.Draft
}

func (e *editor) note(draft event.Draft) { e.drafts = append(e.drafts, draft) }

// save reports whether after differs from before, which is nil for a new account.
func (e *editor) save(before, after *account) bool {
	added, changed := event.UserAdded, event.UserChanged
	if after.isService() {
		added, changed = event.ServiceAdded, event.ServiceChanged
	}
	switch subject := event.UserSubject(after.name); {
	case before == nil:
		e.note(added.New(subject, e.by, event.Change[event.Account]{After: &after.Account}))
	case reflect.DeepEqual(before.Account, after.Account):
		return false
	default:
		e.note(changed.New(subject, e.by, event.Change[event.Account]{Before: &before.Account, After: &after.Account}))
	}
	e.put(after)
	return true
}

func (e *editor) remove(a *account) {
	removed := event.UserRemoved
	if a.isService() {
		removed = event.ServiceRemoved
	}
	draft := removed.New(event.UserSubject(a.name), e.by, event.Change[event.Account]{Before: &a.Account})
	draft.Secrets = a.erasure()
	e.note(draft)
	e.drop(a.name)
}

// store replaces the hash of an account's password or token. A nil hash leaves it none.
func (e *editor) store(fact event.Type[event.Password], a *account, hash []byte) *account {
	secrets, reference := a.erasure(), ""
	if hash != nil {
		reference = uuid.NewString()
		secrets[reference] = hash
	}
	draft := fact.New(event.UserSubject(a.name), e.by, event.Password{Secret: reference})
	draft.Secrets = secrets
	e.note(draft)
	a = a.holding(reference, hash)
	e.put(a)
	return a
}

func (a *account) erasure() map[string][]byte {
	if a.secret == "" {
		return make(map[string][]byte)
	}
	return map[string][]byte{a.secret: nil}
}

// revision is one change to the roster.
type revision[R any] struct {
	by     string
	record func(...event.Draft) error // nil for a dry run
	edit   func(context.Context, *editor) (R, error)
}

// run makes the change in a turn, and has the actor end what it takes away before then is called.
func (v revision[R]) run(a *access, asked message.Asked, then func(R, error)) {
	accounts := a.accounts
	entity.Turn(a.self, asked, func(ctx context.Context) (R, error) {
		e := &editor{roster: accounts.roster.Load().clone(), by: v.by}
		result, err := v.edit(ctx, e)
		if err == nil && v.record != nil && len(e.drafts) > 0 {
			if err = v.record(e.drafts...); err == nil {
				accounts.roster.Store(e.roster)
			}
		}
		return result, err
	}, func(result R, err error) {
		a.catchUp()
		then(result, err)
	})
}

// manage makes a change that needs ManageUsers.
func manage[M message.Asked, R any](a *access, m M, call *message.Call[R], dryRun bool, edit func(*editor, context.Context, M) (R, error)) {
	if err := call.Caller.Everywhere().Require(message.ManageUsers); err != nil {
		m.Fail(err)
		return
	}
	v := revision[R]{by: call.Caller.User, edit: func(ctx context.Context, e *editor) (R, error) { return edit(e, ctx, m) }}
	if !dryRun {
		v.record = a.self.Record
	}
	v.run(a, m, call.Answer)
}

// view answers a question that needs ViewUsers.
func view[R any](call *message.Call[R], answer func() (R, error)) {
	if err := call.Caller.Everywhere().Require(message.ViewUsers); err != nil {
		call.Fail(err)
		return
	}
	call.Answer(answer())
}
