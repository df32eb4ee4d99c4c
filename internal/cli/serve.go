package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/inquest-eval/inquest/internal/account"
	"github.com/inquest-eval/inquest/internal/console"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/store/postgres"
	"github.com/inquest-eval/inquest/internal/worker"
)

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the console and the API, and play the runs that they start",
		Long: "Serve the console and the API, and play the runs that they start.\n\n" +
			"Each of its flags is also a variable: --trusted-proxies is $INQUEST_TRUSTED_PROXIES.\n" +
			"If $" + setupTokenVariable + " is set, it is needed to make the first administrator.\n" +
			"On SIGTERM or Ctrl-C, runs pause at their next safe boundary and go on after a restart.\n" +
			"A second signal stops it at once.",
		Args: takes(0, 0),
		RunE: does(func(cmd *cobra.Command, _ []string) error { return a.serve(cmd, &flags) }),
	}
	flags.register(command.Flags())
	return command
}

func (a *app) serve(cmd *cobra.Command, flags *serveFlags) error {
	ctx := cmd.Context()
	config, err := flags.config(cmd.LocalFlags())
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", flags.listen)
	if err != nil {
		return fmt.Errorf("%w\nChoose another address with --listen, such as 127.0.0.1:5174", err)
	}
	defer listener.Close()
	runs, err := openStore(ctx)
	if err != nil {
		return err
	}
	defer runs.Close()

	log, manager := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), newManager(runs)
	config.Version, config.Store, config.Catalog, config.Log, config.Home, config.Cache = a.version, runs, a.catalog, log, homeDir(), cacheDir()
	config.Providers = account.NewProviders(runs, manager.Vault, manager.AntigravityHome)
	config.Backend, config.HeldOutSecret = a.newBackend(), func() ([]byte, error) { return heldOutSecret(cmd.ErrOrStderr()) }
	config.Queue = worker.New(worker.Config{Store: runs, Version: a.version, Log: log})
	if err := a.announce(cmd, config, listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}

	// The API goes on answering while runs drain, so that their last events reach whoever watches.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	group, working := errgroup.WithContext(ctx)
	group.Go(func() error { return server.New(config).Serve(serving, listener) })
	group.Go(func() error {
		defer stopServing()
		if flags.noWorker {
			return dispatch(working, config.Queue)
		}
		options := a.workerOptions(cmd, runs, config.Providers)
		options.Capacity, options.Grace = flags.workerSlots, flags.grace
		if _, shared := runs.(*postgres.Store); shared {
			options.Vault = manager.Vault
		}
		return playOrDispatch(working, config.Queue, &options, log)
	})
	defer context.AfterFunc(ctx, func() {
		log.Info("stopping once the runs have paused; signal again to stop at once", "grace", flags.grace.Round(time.Second))
	})()
	return group.Wait()
}

// playOrDispatch keeps a server useful on a machine that cannot start sandboxes.
func playOrDispatch(ctx context.Context, queue *worker.Queue, options *worker.Options, log *slog.Logger) error {
	err := queue.Run(ctx, options)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // It was told to stop.
	}
	log.Error("serving without a worker, so runs wait for another; see inquest doctor, and then restart", "error", err)
	return dispatch(ctx, queue)
}

func dispatch(ctx context.Context, queue *worker.Queue) error {
	err := queue.Run(ctx, nil)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // It was told to stop.
	}
	return err
}

// announce prints where the server is, and warns of what a stranger could do there.
func (a *app) announce(cmd *cobra.Command, config server.Config, address *net.TCPAddr) error {
	setupNeeded, err := account.NewService(config.Store, config.PasswordCost).SetupNeeded(cmd.Context())
	if err != nil {
		return err
	}
	url, exposed := "http://"+address.String(), !address.IP.IsLoopback()
	if address.IP.IsUnspecified() {
		url = fmt.Sprint("http://localhost:", address.Port)
	}
	if config.Origin != nil {
		url, exposed = config.Origin.String(), exposed || config.Origin.Scheme == "https"
	}
	if exposed && setupNeeded && config.SetupToken == "" {
		config.Log.Warn("other machines can reach this server, and whoever comes first becomes its administrator; set $" + setupTokenVariable)
	}
	if exposed && !config.SecureCookies {
		config.Log.Warn("passwords and cookies may cross the network in the clear; put HTTPS in front, and give its address with --origin")
	}
	if a.json {
		return printLines(cmd.OutOrStdout(), []struct {
			URL         string `json:"url"`
			Listen      string `json:"listen"`
			SetupNeeded bool   `json:"setup_needed"`
		}{{url, address.String(), setupNeeded}})
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Inquest is serving at", url)
	if setupNeeded {
		fmt.Fprintln(cmd.OutOrStdout(), "Open it to make the first administrator.")
	}
	if !console.Embedded().Built() {
		fmt.Fprintln(cmd.ErrOrStderr(), console.NotBuilt)
	}
	return nil
}
