package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"loupe/actors/uplink"
	"loupe/bootstrap/output"
)

// check tries all that a start would, and every connection, and prints what it finds.
func check(ctx context.Context, c config, out io.Writer) error {
	settings, shown, mistakes := c.loadAll()
	var findings []uplink.Finding
	for _, mistake := range eachOf(mistakes) {
		findings = append(findings, uplink.Finding{Verdict: uplink.Failed, Setting: "configuration", Text: mistake.Error()})
	}
	if mistakes != nil {
		findings = append(findings, uplink.Finding{Verdict: uplink.Unchecked, Setting: "configuration", Text: "the connections that have those mistakes"})
	}
	if shown != nil {
		findings = append(findings, uplink.Expiry(httpsSetting, shown.pair.Load().Leaf))
	}
	data := examineData(string(c.DataDir))
	findings = slices.Concat(findings, data.findings, []uplink.Finding{checkListen(string(c.Listen), data.server)})
	if c.Processors.StateDir != "" {
		findings = append(findings, checkDirectory("processors.stateDir", string(c.Processors.StateDir)))
	}
	findings = append(findings, uplink.Check(ctx, settings, data.journalled)...)
	if ctx.Err() != nil {
		return errInterrupted
	}
	counts := make(map[uplink.Verdict]int)
	for _, finding := range findings {
		counts[finding.Verdict]++
		printFinding(out, finding)
	}
	summary := fmt.Sprintf("%d passed, %d with a warning, %d failed", counts[uplink.Sound], counts[uplink.Doubtful], counts[uplink.Failed])
	if mistakes != nil {
		return usageError{errors.New("the configuration has the mistakes above; " + summary)}
	} else if counts[uplink.Failed] > 0 {
		return errors.New(summary)
	} else if counts[uplink.Unchecked] > 0 {
		return fmt.Errorf("%s, but %d could not be checked", summary, counts[uplink.Unchecked])
	}
	_, err := fmt.Fprintln(out, summary)
	return err
}

// eachOf undoes errors.Join.
func eachOf(err error) (all []error) {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		all = append(all, eachOf(part)...)
	}
	return all
}

func printFinding(out io.Writer, f uplink.Finding) {
	text := f.Setting + ": " + f.Text
	if f.Address != "" {
		text = fmt.Sprintf("%s (%s): %s", f.Setting, f.Address, f.Text)
	}
	if f.Cure != "" {
		text += "\nfix: " + f.Cure
	}
	margin := f.Verdict
	for line := range strings.SplitSeq(withoutLogins(text), "\n") {
		_, _ = fmt.Fprintf(out, "%-8s %s\n", margin, output.Printable(line)) // a server's reason may hold anything
		margin = ""
	}
}
