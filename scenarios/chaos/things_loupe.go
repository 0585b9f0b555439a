//go:build linux && amd64

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"
)

// listed looks a thing up in one of Loupe's lists, by a gjson path.
func (r *run) listed(list, pick string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		status, answer := r.call(ctx, get, list, "")
		if status != http.StatusOK {
			return "", errors.New(answer)
		} else if found := gjson.Get(answer, pick); found.Exists() {
			return found.String(), nil
		}
		return absent, nil
	}
}

// edited returns the steps of a thing that is created, replaced a few times and deleted.
// Its state is a number, which body puts into it.
func edited(random *rand.Rand, events [3]string, list, path string, body func(state string) string) (steps []step) {
	for n := range 2 + random.IntN(4) {
		state := strconv.Itoa((n+1)*1000 + random.IntN(1000))
		steps = append(steps, step{event: events[1], state: state, method: put, path: path, body: body(state)})
	}
	steps[0].event, steps[0].method, steps[0].path = events[0], post, list
	return append(steps, step{event: events[2], state: absent, method: del, path: path})
}

func (r *run) user(name string, random *rand.Rand) *thing {
	const list = "/api/v1/user"
	steps := edited(random, [3]string{"user.added", "user.changed", "user.removed"}, list, list+"/"+name, func(state string) string {
		return fmt.Sprintf(`{"username":%q,"email":"%s@example.com","groups":["read"]}`, name, state)
	})
	steps[0].body = `{"password":"a long password",` + steps[0].body[1:]
	for i := range len(steps) - 1 {
		steps[i].state += "@example.com"
	}
	return &thing{
		first: absent, steps: steps, look: r.listed(list, fmt.Sprintf(`#(username==%q).email`, name)),
		show: func(after gjson.Result) string { return after.Get("email").Str },
	}
}

func (r *run) policy(name string, random *rand.Rand) *thing {
	const list = "/api/protection/policy"
	return &thing{
		first: absent, look: r.listed(list, fmt.Sprintf(`#(name==%q).category`, name)),
		show: func(after gjson.Result) string { return after.Get("category").Str },
		steps: edited(random, [3]string{"datapolicy.added", "datapolicy.changed", "datapolicy.removed"}, list, list+"/{id}", func(state string) string {
			return fmt.Sprintf(`{"name":%q,"category":%q,"obfuscation":"Last-4","datasets":["cards"],"fields":["number"]}`, name, state)
		}),
	}
}

func (r *run) rule(name string, random *rand.Rand) *thing {
	const setting = "/api/v1/alert/settings/2000"
	id := fmt.Sprintf("%08x-0000-4000-8000-%012x", random.Uint32(), random.Uint32())
	path := setting + "/conditions/" + id
	return &thing{
		first: absent, look: r.listed(setting, "conditionDetails."+id+".conditionDsl.threshold"),
		show: func(after gjson.Result) string { return after.Get("lag.records").Raw },
		steps: edited(random, [3]string{"rule.created", "rule.changed", "rule.deleted"}, path, path, func(state string) string {
			return fmt.Sprintf(`{"condition":"lag >= %s on group %s and topic *"}`, state, name)
		}),
	}
}
