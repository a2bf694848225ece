package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/study"
)

// complete teaches shells the values of the flags that commands share, and gives
// the commands that cobra adds examples of their own.
func complete(root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("set", completeKey) // the flag exists, and this is its only function
	_ = root.RegisterFlagCompletionFunc("device", cobra.FixedCompletions([]string{"cpu", "gpu", "auto"}, cobra.ShellCompDirectiveNoFileComp))
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		// Each of these fails, harmlessly, for a command without the flag.
		_ = command.MarkFlagFilename("study", "toml")
		if out := command.Flags().Lookup("out"); out != nil && strings.Contains(out.Usage, "folder") {
			_ = command.MarkFlagDirname("out")
		}
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(root)

	root.InitDefaultCompletionCmd()
	i := slices.IndexFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == "completion" })
	completion := root.Commands()[i]
	completion.Short = "Print a script with which a shell completes commands, recipes and --set keys"
	completion.Example = "  source <(assay completion bash)\n  assay completion fish > ~/.config/fish/completions/assay.fish"
}

// completeKey offers each key of a study, with what it means.
func completeKey(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault // the value may be a file
	}
	var keys []cobra.Completion
	for _, key := range study.Default().Keys() {
		if strings.HasPrefix(key.Name, typed) {
			keys = append(keys, cobra.CompletionWithDesc(key.Name+"=", key.Comment))
		}
	}
	return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
