package bubblewrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/hostdir"
	"github.com/inquest-eval/inquest/internal/sandbox/remote"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Start implements [sandbox.Backend].
func (b *Backend) Start(ctx context.Context, spec sandbox.Spec) (sdk.Sandbox, error) {
	box, err := b.start(ctx, spec)
	switch {
	case err == nil:
		return box, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case forbidsNamespaces(err.Error()):
		return nil, fmt.Errorf("the sandbox cannot start: %s (%w).\n%s", namespacesForbidden, err, namespaceRemedy(os.DirFS("/proc/sys")))
	default:
		return nil, fmt.Errorf("the sandbox cannot start: %w", err)
	}
}

func (b *Backend) start(ctx context.Context, spec sandbox.Spec) (*remote.Sandbox, error) {
	spec, env, err := spec.Resolve()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	plan, err := b.plan(spec)
	if err != nil {
		return nil, err
	}
	release := func() {}
	if spec.Base != "" {
		if release, err = hostdir.HoldBase(spec.Base); err != nil {
			return nil, err
		}
	}
	running, err := launch(plan)
	if err != nil {
		release()
		return nil, err
	}
	stop := func() string {
		defer release()
		return running.stop()
	}
	box, err := remote.Connect(ctx, remote.Link{Requests: running.requests, Responses: running.responses, Stop: stop}, spec.Hello(env))
	if err != nil {
		return nil, err
	}
	err = b.checkFromOutside(ctx, running, spec.Limits)
	if err == nil {
		err = sandbox.CheckContract(ctx, box, spec)
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

func (b *Backend) plan(spec sandbox.Spec) (*plan, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, installBubblewrap)
	}
	guest, err := b.findGuest()
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, installGuest)
	}
	built, err := b.findImage()
	if err != nil {
		return nil, err
	}
	plan := newPlan(bwrap, guest, b.store.Owner)
	plan.describe(built.Root, spec)
	b.adjust(plan)
	return plan, nil
}

// checkFromOutside sees to the parts of the contract that do not show from inside.
func (b *Backend) checkFromOutside(ctx context.Context, running *running, limits sandbox.Limits) error {
	pid, err := running.guestPID()
	if err != nil {
		return err
	}
	// The folder of a process belongs to its user, even when the files in it do not.
	info, err := os.Stat(fmt.Sprintf("/proc/%d", pid))
	if err != nil {
		return fmt.Errorf("find the guest's user: %w", err)
	}
	if info.Sys().(*syscall.Stat_t).Uid == 0 {
		return &sandbox.Breach{Lines: []string{"it runs as root on the host"}}
	}
	if b.delegation() == nil {
		return enterScope(ctx, pid, limits)
	}
	return nil
}
