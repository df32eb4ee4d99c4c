// Package dockertest gives tests a real Docker daemon of their own, rootless and with no network.
// It never uses another. scripts/install-test-engine.sh installs what it needs.
package dockertest

import (
	"context"
	_ "embed" // The daemon is started by a script.
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/moby/moby/client"

	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/image"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

const (
	engineDir = "/usr/local/lib/inquest-test-engine"
	// standIn runs the daemon of root's tests.
	standIn = "inquest-test-engine"

	// SecondRuntime is runc under another name.
	SecondRuntime = "second"
)

//go:embed engine.sh
var engineScript string

// lifeline is the daemon's standard input. It closes, and the daemon ends, with this process.
var lifeline io.Closer //nolint:unused // Only kept from the garbage collector.

// Host returns the address of this process's daemon, and starts it on first use.
func Host(tb testing.TB) string {
	tb.Helper()
	host, err := startOnce()
	if err != nil {
		tb.Fatalf("start a rootless Docker daemon (has scripts/install-test-engine.sh run?): %v", err)
	}
	return host
}

// Config returns the settings of a backend on that daemon.
func Config(tb testing.TB) docker.Config {
	tb.Helper()
	return docker.Config{Host: Host(tb), CacheDir: sandboxtest.CacheDir(tb), Guest: sandboxtest.Guest(tb)}
}

// Backend returns a prepared backend. One for foreign images alone needs only [Config].
func Backend(tb testing.TB) *docker.Backend {
	tb.Helper()
	sandboxtest.Backend(tb) // Builds the root that is copied into the daemon.
	backend := docker.New(Config(tb))
	if _, err := backend.Prepare(tb.Context(), tb.Output()); err != nil {
		tb.Fatal(err)
	}
	return backend
}

// Client returns a client of that daemon.
func Client(tb testing.TB) *client.Client {
	tb.Helper()
	api, err := client.New(client.WithHost(Host(tb)))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { api.Close() })
	return api
}

// BaseImage returns the name of an image for a Dockerfile to start from, since no registry can be
// reached. It is the sandbox's Debian, with Python and Git, but without Node and PostgreSQL.
func BaseImage(tb testing.TB) string {
	tb.Helper()
	const name = "inquest-test-base"
	api := Client(tb)
	importing.Lock()
	defer importing.Unlock()
	if _, err := api.ImageInspect(tb.Context(), name); err == nil {
		return name
	}
	sandboxtest.Backend(tb)
	built, err := image.Find(filepath.Join(sandboxtest.CacheDir(tb), "sandbox", "images"))
	if err == nil {
		err = importRoot(tb.Context(), api, built.Root, name)
	}
	if err != nil {
		tb.Fatalf("import %s: %v", name, err)
	}
	return name
}

var importing sync.Mutex

func importRoot(ctx context.Context, api *client.Client, root, name string) error {
	pack := exec.CommandContext(ctx, "tar", "--create", "--owner=0", "--group=0", "--numeric-owner", "--directory", root)
	for _, large := range []string{"postgresql", "pgdata", "nodejs", "libnode*", "libicu*", "esbuild", "perl", "gconv", "*-linux-gnu-*", "libbfd*", "libopcodes*"} {
		pack.Args = append(pack.Args, "--exclude="+large)
	}
	pack.Args = append(pack.Args, "--exclude=./tmp", ".")
	// The cached root has lost the sticky, writable mode of /tmp.
	scratch, err := os.MkdirTemp("", "root")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tmp := filepath.Join(scratch, "tmp")
	pack.Args = append(pack.Args, "--directory", scratch, "tmp")
	content, err := pack.StdoutPipe()
	if err := errors.Join(err, os.Mkdir(tmp, 0o700), os.Chmod(tmp, os.ModeSticky|0o777), pack.Start()); err != nil {
		return err
	}
	answer, err := api.ImageImport(ctx, client.ImageImportSource{Source: content, SourceName: "-"}, name, client.ImageImportOptions{})
	if err != nil {
		return err
	}
	defer answer.Close()
	said, err := io.ReadAll(answer)
	if err := errors.Join(err, pack.Wait()); err != nil || strings.Contains(string(said), "error") {
		return errors.Join(err, errors.New(string(said)))
	}
	return nil
}

var startOnce = sync.OnceValues(func() (string, error) {
	// Not under $TMPDIR, which the stand-in may not reach and a socket's name may not fit.
	home, err := os.MkdirTemp("/tmp", "inquest-engine")
	if err != nil {
		return "", err
	}
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command("sh", "-c", engineScript, "sh", "--add-runtime", SecondRuntime+"="+engineDir+"/usr/sbin/runc")
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = "/", log, log, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = []string{"HOME=" + home, "XDG_RUNTIME_DIR=" + home, "PATH=" + engineDir + "/usr/bin:" + engineDir + "/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin"}
	if os.Geteuid() == 0 {
		err = useStandIn(cmd, home)
	}
	if err == nil {
		lifeline, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(home))
	}
	host := "unix://" + filepath.Join(home, "docker.sock")
	if err := awaitDaemon(cmd, host); err != nil {
		said, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<20))
		return "", fmt.Errorf("%w\n%s", err, said)
	}
	return host, nil
})

func useStandIn(cmd *exec.Cmd, home string) error {
	account, err := user.Lookup(standIn)
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWNET
	return errors.Join(uidErr, gidErr, os.Chown(home, uid, gid))
}

func awaitDaemon(cmd *exec.Cmd, host string) error {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		_ = cmd.Wait() // Its log says why.
	}()
	api, err := client.New(client.WithHost(host))
	if err != nil {
		return err
	}
	defer api.Close()
	_, err = backoff.Retry(ctx, func() (client.PingResult, error) { return api.Ping(ctx, client.PingOptions{}) },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	return err
}
