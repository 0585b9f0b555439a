//go:build real

package scenarios

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// pythonPeer is a program that has logged in with one of Lenses' Python clients.
type pythonPeer struct {
	t       *testing.T
	older   bool
	calls   *json.Encoder
	answers *bufio.Reader
}

// olderNames gives lenses-python's names for the methods that lensesio renamed.
var olderNames = map[string]string{
	"UserInfo": "GetCredentials", "LstOfTopicsNames": "TopicsNames", "GetAcl": "GetACLs", "SetAcl": "SetACL",
	"GetConnectors": "ListAllConnectors", "GetConnectorInfo": "GetInfoConnector",
}

func newPythonPeer(t *testing.T, client stack.Packages, server *Server) *pythonPeer {
	python, err := stack.NewPython(t.Context(), client)
	Check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // the clients have no time-outs
	cmd := python.Command(ctx, "testdata/lenses/driver.py", string(client), server.URL, "admin", Password)
	cmd.Stderr = os.Stderr
	calls, err := cmd.StdinPipe()
	Check(t, err)
	answers, err := cmd.StdoutPipe()
	Check(t, err)
	t.Cleanup(func() { cancel(); _ = cmd.Wait() })
	Check(t, cmd.Start())
	return &pythonPeer{t: t, older: client == stack.LensesPython, calls: json.NewEncoder(calls), answers: bufio.NewReader(answers)}
}

// dict is JSON that reaches the client as a Python value.
type dict = json.RawMessage

// try returns {result, printed} or {error}.
func (p *pythonPeer) try(method string, arguments ...any) gjson.Result {
	p.t.Helper()
	if p.older {
		method = cmp.Or(olderNames[method], method)
	}
	Check(p.t, p.calls.Encode(append([]any{method}, arguments...)))
	line, err := p.answers.ReadString('\n')
	if err != nil {
		p.t.Fatalf("Python ended during %s: %v", method, err)
	}
	return gjson.Parse(line)
}

// call returns the result of a call that must succeed.
func (p *pythonPeer) call(method string, arguments ...any) gjson.Result {
	p.t.Helper()
	answer := p.try(method, arguments...)
	// lensesio returns a refusal's body in place of the result.
	if refusal := answer.Get("result").Str; answer.Get("error").Exists() || strings.Contains(refusal, `"error_code"`) {
		p.t.Fatalf("%s failed: %s%s", method, answer.Get("error").Str, refusal)
	}
	return answer.Get("result")
}

// gives checks what a gjson path picks from a call's result.
func (p *pythonPeer) gives(path, want, method string, arguments ...any) {
	p.t.Helper()
	Equal(p.t, method+" "+path, p.call(method, arguments...).Get(path).Raw, want)
}

// comesToGive is gives for what takes a while.
func (p *pythonPeer) comesToGive(path, want, method string, arguments ...any) {
	p.t.Helper()
	Becomes(p.t, method+" "+path, func() string { return p.try(method, arguments...).Get("result").Get(path).Raw }, want)
}

// says checks that a call prints, raises or returns some text.
func (p *pythonPeer) says(want, method string, arguments ...any) {
	p.t.Helper()
	answer := p.try(method, arguments...)
	if said := answer.Get("printed").Str + answer.Get("error").Str + answer.Get("result").Str; !strings.Contains(said, want) {
		p.t.Errorf("%s gave %.1000s, want %q in it", method, answer.Raw, want)
	}
}
