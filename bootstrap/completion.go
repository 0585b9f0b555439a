package bootstrap

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loupe/journal/event"
	"loupe/journal/replay"
)

// addCompletions tells the shells what each command's flags and arguments take. Completing never calls a server.
func addCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, completionOf(flag)) // a flag that has its own keeps it
	})
	switch {
	case cmd.ValidArgs != nil: // cobra would offer them for the first argument only
		kinds := cmd.ValidArgs
		cmd.ValidArgs, cmd.ValidArgsFunction = nil, func(_ *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
			return without(kinds, given), cobra.ShellCompDirectiveNoFileComp
		}
	case !strings.Contains(cmd.Use, "FILE"):
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range cmd.Commands() {
		addCompletions(sub)
	}
}

// completionOf goes by a flag's name and type, so that a new flag in the same style needs no entry.
func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	named := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return flag.Name == end || strings.HasSuffix(flag.Name, "-"+end) })
	}
	words := func(words []string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	_, isPoint := flag.Value.(*pointFlag) // its type, seq|time, names no values
	switch choices := strings.Split(flag.Value.Type(), "|"); {
	case len(choices) > 1 && !isPoint:
		return words(choices)
	case flag.Name == "type":
		return words(event.Types())
	case flag.Name == "kind":
		return completeList(replay.Kinds())
	case flag.Name == "config":
		return cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	case named("dir"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case named("file", "key", "checkpoint"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

// completeList completes the last of some words that are separated by commas.
func completeList(words []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		start := typed[:strings.LastIndex(typed, ",")+1]
		for _, word := range without(words, strings.Split(start, ",")) {
			lists = append(lists, start+word)
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	}
}

func without(words, taken []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(taken, word) })
}
