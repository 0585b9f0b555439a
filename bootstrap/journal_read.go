package bootstrap

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loupe/bootstrap/document"
	"loupe/bootstrap/output"
	"loupe/journal"
)

const eventTimeLayout = "2006-01-02T15:04:05.000Z"

// journalReader is what the reading commands share: where the journal is, and how to show it.
type journalReader struct {
	place  journalPlace
	asJSON jsonFlag
	screen *screen
}

func (r *journalReader) register(cmd *cobra.Command, run func(*cobra.Command) error) *cobra.Command {
	r.place.register(cmd)
	cmd.Flags().Var(&r.asJSON, "format", "how to write the answer")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r.screen = newScreen()
		err := cmp.Or(run(cmd), r.screen.close())
		if err != nil && cmd.Context().Err() != nil {
			return errInterrupted
		}
		return err
	}
	return cmd
}

type jsonFlag bool

func (f *jsonFlag) Set(text string) error {
	switch document.Plain(text) {
	case "text":
		*f = false
	case "json", "jsonl", "jsonlines", "ndjson":
		*f = true
	default:
		return errors.New("must be text or json")
	}
	return nil
}

func (*jsonFlag) Type() string     { return "text|json" }
func (f *jsonFlag) String() string { return map[jsonFlag]string{false: "text", true: "json"}[*f] }

// pointFlag is a seq, or what a timeFlag is. A server gets it as written, and uses its own clock.
type pointFlag struct{ timeFlag }

func (p *pointFlag) Set(text string) (err error) {
	p.Point, err = journal.ParsePoint(text, time.Now())
	p.written = text
	return err
}

func (*pointFlag) Type() string { return "seq|time" }

// screen writes lines that a terminal will only show, and says on standard error that a long run is alive.
type screen struct {
	out   *bufio.Writer
	pulse *output.Pulse
}

func newScreen() *screen {
	pulse := output.StartPulse(os.Stderr, "Reading the journal")
	return &screen{bufio.NewWriter(pulse.Beside(os.Stdout)), pulse}
}

// line's error is also kept for close.
func (s *screen) line(format string, args ...any) error {
	line := output.Printable(strings.ToValidUTF8(fmt.Sprintf(format, args...), "\ufffd")) + "\n"
	if len(line) > s.out.Available() { // so that the pulse never finds half a line
		_ = s.out.Flush() // the write returns the same error
	}
	_, err := s.out.Write([]byte(line))
	return err
}

// json keeps the value. Of what may stand bare in a JSON string, only DEL gets an escape from Printable that JSON lacks.
func (s *screen) json(encoded []byte) error {
	return s.line("%s", strings.ReplaceAll(string(encoded), "\x7f", `\u007f`))
}

func (s *screen) close() error {
	s.pulse.Stop()
	return s.out.Flush()
}
