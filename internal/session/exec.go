package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	defaultTimeoutSeconds = 60
	maxTimeoutSeconds     = 600
)

type execArgs struct {
	Command        string  `json:"command"`
	TimeoutSeconds float64 `json:"timeout_s"`
}

func (sh *shell) exec(args execArgs) (string, error) {
	asked := time.Duration(cmp.Or(args.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second
	result, err := sh.box.Exec(sh.ctx, sandbox.Command{
		Script: args.Command, Timeout: min(asked, sh.timeLeft), MaxOutput: maxOutputBytes, MergeOutput: true,
	})
	if err != nil {
		return "", err
	}
	var remarks []string
	switch {
	case result.TimedOut && sh.timeLeft < asked:
		remarks = append(remarks, "killed at the run's time limit")
	case result.TimedOut:
		remarks = append(remarks, fmt.Sprintf("timed out after %.0f s and was killed", asked.Seconds()))
	case result.ExitCode != 0:
		remarks = append(remarks, fmt.Sprintf("exit status %d", result.ExitCode))
	}
	if result.Exceeded != "" {
		remarks = append(remarks, fmt.Sprintf("the sandbox's limit on %s was reached", result.Exceeded))
	}
	printed := result.Stdout
	if r := sh.resident; r != nil { // Before the excerpt, which could split a secret too.
		printed = r.Recut(printed)
		printed.Head, printed.Tail = []byte(r.Conceal(string(printed.Head))), []byte(r.Conceal(string(printed.Tail)))
	}
	output := excerpt(printed.Head, printed.Tail, printed.Omitted, maxOutputBytes)
	if len(remarks) == 0 {
		return output, nil
	}
	return withRemark(output, "%s", strings.Join(remarks, "; ")), nil
}
