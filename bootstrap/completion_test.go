package bootstrap

import (
	"io"
	"path"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestCompletionsKnowWhatEachFlagTakes(t *testing.T) {
	const paths, words, endings, directories = ":0", ":4", ":8", ":16" // cobra's directives
	for line, want := range map[string]string{
		"query --format ":                   "table jsonl csv " + words,
		"query ":                            paths,
		"query --ca-file ":                  paths,
		"query --user ":                     words,
		"serve ":                            words,
		"serve --processor-mode ":           "IN_PROC KUBERNETES " + words,
		"serve --config ":                   "yaml yml " + endings,
		"serve --data-dir ":                 directories,
		"journal verify --public-key ":      paths,
		"journal restore ":                  paths,
		"journal state --at ":               words,
		"journal log --type ":               "* topic.deleted *" + words,
		"journal state --kind cluster,t":    "cluster,topics *" + words,
		"export --dir saved topics --host ": words,
		"export --dir saved topics ":        "*acls *" + words,
	} {
		root := &cobra.Command{Use: "loupe"}
		root.AddCommand(serveCommand(), queryCommand(), exportCommand(), journalCommand())
		addCompletions(root)
		var out strings.Builder
		root.SetOut(&out)
		root.SetErr(io.Discard)
		root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...))
		err := root.Execute()
		got := strings.Join(strings.Fields(out.String()), " ")
		if matches, _ := path.Match(want, got); err != nil || !matches {
			t.Errorf("%q: got %.300q, %v; want %q", line, got, err, want)
		}
	}
}
