package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/store/postgres"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
)

func (a *app) doctorCommand() *cobra.Command {
	var prepare bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine can play runs, and say which limits it enforces",
		Args:  takes(0, 0),
		RunE:  does(func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd, prepare) }),
	}
	command.Flags().BoolVar(&prepare, "prepare", false, "first build the sandbox image, if it is missing")
	return command
}

func (a *app) doctor(cmd *cobra.Command, prepare bool) error {
	ctx, out, backend := cmd.Context(), cmd.OutOrStdout(), a.newBackend()
	if prepare {
		if _, err := backend.Prepare(ctx, cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	findings := append([]sandbox.Finding{
		diagnoseStore(ctx),
		diagnoseFolder("cache", cacheDir(), "INQUEST_CACHE", tryWriting(cacheDir())),
	}, backend.Diagnose(ctx)...)
	var err error
	if a.json {
		err = printLines(out, findings)
	} else {
		err = display.Table(out, findingRows(findings))
	}
	if err != nil || !slices.ContainsFunc(findings, func(f sandbox.Finding) bool { return !f.OK }) {
		return err
	}
	return &exitError{status: exitFailure, err: errors.New("this machine cannot play runs yet; see docs/install.md")}
}

func findingRows(findings []sandbox.Finding) [][]string {
	var rows [][]string
	for _, finding := range findings {
		status := "ok"
		if !finding.OK {
			status = "FAIL"
		}
		rows = append(rows, []string{status, finding.Name, finding.Detail})
		for line := range strings.Lines(finding.Remedy) {
			rows = append(rows, []string{"", "", line})
		}
	}
	return rows
}

func diagnoseFolder(name, dir, variable string, err error) sandbox.Finding {
	if err != nil {
		return sandbox.Finding{Name: name, Detail: err.Error(), Remedy: "Set $" + variable + " to a folder that you can write to."}
	}
	return sandbox.Finding{Name: name, OK: true, Detail: dir}
}

func diagnoseStore(ctx context.Context) sandbox.Finding {
	url := os.Getenv(postgres.URLVariable)
	if url == "" {
		return diagnoseFolder("runs", homeDir(), "INQUEST_HOME", tryStore(ctx))
	}
	runs, err := openPostgres(ctx, url)
	if err != nil {
		return sandbox.Finding{Name: "runs", Detail: err.Error(), Remedy: "Check $" + postgres.URLVariable + " and $" + postgres.BlobURLVariable + "."}
	}
	defer runs.Close()
	return sandbox.Finding{Name: "runs", OK: true, Detail: "PostgreSQL, at $" + postgres.URLVariable}
}

func tryStore(ctx context.Context) error {
	runs, err := sqlite.Open(ctx, homeDir())
	if err != nil {
		return err
	}
	return runs.Close()
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	probe, err := os.MkdirTemp(dir, "doctor")
	if err != nil {
		return err
	}
	return os.Remove(probe)
}
