package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubesweep/terraform-provider-kubesweep/internal/kube"
	"github.com/kubesweep/terraform-provider-kubesweep/internal/sweep"
)

// command is one verb for one cloud, and the values of its flags.
type command struct {
	App

	cloud   sweep.Cloud
	values  sweep.Values
	json    bool
	timeout time.Duration

	orphansOnly bool
	minAge      time.Duration
	cluster     kube.Config

	yes     bool
	options sweep.Options
}

func flagName(argument string) string { return strings.ReplaceAll(argument, "_", "-") }

// voice speaks of flags.
func (c *command) voice() sweep.Voice {
	return sweep.Voice{
		Argument: func(name string) string { return "--" + flagName(name) },
		OptIn:    func(name string) string { return "--include " + name },
		Setting: func(name string) string {
			if !slices.ContainsFunc(c.login(), func(a sweep.Argument) bool { return a.Name == name }) {
				return ""
			}
			return "--" + flagName(name)
		},
	}
}

func (c *command) fail(err error) error { return &failure{c.voice().Explain(err)} }

// login lists the arguments that choose the account and the region.
func (c *command) login() []sweep.Argument {
	if !c.cloud.Regional {
		return c.cloud.Login
	}
	region := sweep.Argument{Name: "region", Description: "The region. Defaults to that of the credentials.", Validate: sweep.CheckRegion}
	return append([]sweep.Argument{region}, c.cloud.Login...)
}

// argumentFlag collects a [sweep.Argument] and checks it as it is parsed.
type argumentFlag struct {
	argument sweep.Argument
	values   sweep.Values
}

func (f argumentFlag) String() string { return strings.Join(f.values[f.argument.Name], ",") }

func (f argumentFlag) Type() string {
	if f.argument.Set {
		return "list"
	}
	return "string"
}

func (f argumentFlag) Set(text string) error {
	given, earlier := []string{text}, f.values[f.argument.Name]
	if f.argument.Set {
		given = sweep.SplitList(text)
	} else if len(earlier) > 0 {
		return errors.New("it takes one value, and was given twice")
	}
	f.values[f.argument.Name] = append(earlier, given...)
	return f.argument.Check(given)
}

// durationFlag refuses what the provider's arguments refuse, in the same words.
type durationFlag struct {
	value *time.Duration
	parse func(string) (time.Duration, error)
}

func (durationFlag) Type() string     { return "duration" }
func (f durationFlag) String() string { return sweep.Brief(*f.value) }

func (f durationFlag) Set(text string) (err error) {
	*f.value, err = f.parse(text)
	return err
}

func (c *command) addArguments(cmd *cobra.Command, arguments []sweep.Argument) {
	if c.values == nil {
		c.values = sweep.Values{}
	}
	for _, argument := range arguments {
		usage := argument.Description
		if argument.Required {
			usage += " Required."
		}
		var choices []string
		if argument.Name == "include" {
			for _, optIn := range c.cloud.OptIns {
				usage += "\n" + optIn.Name + ": " + optIn.Description
				choices = append(choices, cobra.CompletionWithDesc(optIn.Name, optIn.Description))
			}
		}
		name := flagName(argument.Name)
		// A back quote in a flag's usage would name its value.
		cmd.Flags().Var(argumentFlag{argument, c.values}, name, strings.ReplaceAll(usage, "`", ""))
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
}

// addCommonFlags adds the flags that every verb takes.
func (c *command) addCommonFlags(cmd *cobra.Command) {
	c.addArguments(cmd, c.login())
	c.timeout = sweep.DefaultTimeout
	cmd.Flags().Var(durationFlag{&c.timeout, sweep.ParseTimeout}, "timeout", "How long the work may take.")
	cmd.Flags().BoolVar(&c.json, "json", false, "Print one JSON object, and nothing else, on standard output.")
}

// addClusterFlags adds the flags that say what to look for.
func (c *command) addClusterFlags(cmd *cobra.Command) {
	c.addArguments(cmd, sweep.Arguments(c.cloud))
	flags := cmd.Flags()
	flags.BoolVar(&c.orphansOnly, "orphans-only", false, "Select only what the running cluster no longer wants. Needs --kubeconfig.")
	flags.StringVar(&c.cluster.ConfigPath, "kubeconfig", "", "With --orphans-only, the cluster's kubeconfig `file`.")
	flags.StringVar(&c.cluster.ConfigContext, "context", "", "With --orphans-only, the kubeconfig's context. Defaults to the current one.")
	c.minAge = sweep.DefaultMinAge
	flags.Var(durationFlag{&c.minAge, sweep.ParseDuration}, "min-age", "With --orphans-only, leave alone anything younger than this.")
}

// example returns a command line with the required flags.
func (c *command) example(verb string, more ...string) string {
	words := []string{"  kubesweep", verb, c.cloud.Name}
	for _, argument := range sweep.Arguments(c.cloud) {
		if argument.Required {
			words = append(words, "--"+flagName(argument.Name), argument.Example)
		}
	}
	return strings.Join(append(words, more...), " ")
}

// request returns a usage error if the flags do not fit together.
func (c *command) request(cmd *cobra.Command) (sweep.Request, error) {
	req, bad := sweep.NewRequest(c.cloud, c.values)
	if bad != nil {
		return req, fmt.Errorf("--%s: %w", flagName(bad.Argument), bad.Err)
	}
	if c.orphansOnly && c.cluster.ConfigPath == "" {
		return req, errors.New("--orphans-only needs --kubeconfig, to ask the cluster what it still wants")
	}
	for _, name := range []string{"kubeconfig", "context", "min-age"} {
		if cmd.Flags().Changed(name) && !c.orphansOnly {
			return req, fmt.Errorf("--%s has no effect without --orphans-only: add that, or remove this", name)
		}
	}
	req.OrphansOnly, req.MinAge = c.orphansOnly, c.minAge
	additions, err := sweep.AdditionsFromEnv(c.Clouds)
	return additions.To(req), err
}

func (c *command) userAgent() string { return "kubesweep/" + c.Version }

func (c *command) session(ctx context.Context) (sweep.Session, error) {
	return c.cloud.Connect(ctx, c.values, sweep.Link{Region: c.values.One("region"), UserAgent: c.userAgent()})
}

// limit bounds one stretch of work by --timeout.
func (c *command) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("not finished within %s (--timeout)", sweep.Brief(c.timeout)))
}
