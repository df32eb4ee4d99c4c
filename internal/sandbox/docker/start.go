package docker

import (
	"context"
	_ "embed" // The seccomp profile is a file in Docker's format.
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/moby/moby/api/types/container"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/remote"
	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// setupProfile binds the guest while it builds the sandbox, for which Docker's own profiles allow
// too little. The guest adds its stricter filter before any command runs.
//
//go:embed seccomp.json
var setupProfile string

var (
	agentUser       = fmt.Sprintf("%d:%[1]d", wire.AgentID)
	securityOptions = []string{noNewPrivileges, "seccomp=" + setupProfile, "apparmor=unconfined"}
)

const allowNamespaces = "Allow unprivileged user namespaces where the daemon runs (see docs/sandbox.md). " +
	"For Colima: colima ssh -- sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"

// Start implements [sandbox.Backend].
func (b *Backend) Start(ctx context.Context, spec sandbox.Spec) (sdk.Sandbox, error) {
	box, err := b.start(ctx, spec)
	if err != nil {
		return nil, cannotStart(ctx, err)
	}
	return box, nil
}

func cannotStart(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.Contains(err.Error(), "user namespace"):
		return fmt.Errorf("the sandbox cannot start: %w.\n%s", err, allowNamespaces)
	default:
		return fmt.Errorf("the sandbox cannot start: %w", err)
	}
}

func (b *Backend) start(ctx context.Context, spec sandbox.Spec) (*remote.Sandbox, error) {
	spec, env, err := spec.Resolve()
	if err != nil {
		return nil, err
	}
	d, image := b.accepted.Load(), b.prepared.Load()
	if image == nil {
		return nil, errNoImage
	}
	p, err := d.planSandbox(*image, spec)
	if err != nil {
		return nil, err
	}
	release := func() {}
	if spec.Base != "" {
		var volume string
		if volume, release, err = b.holdBase(ctx, d, *image, spec.Base); err != nil {
			return nil, err
		}
		p.host.Mounts = append(p.host.Mounts, volumeAt(wire.NestedBase, volume, true))
	}
	link, err := b.launch(ctx, d, p, func(seen container.InspectResponse) error {
		return errors.Join(inspectSandbox(seen, p), d.checkVolumes(ctx, p))
	})
	if err != nil {
		release()
		return nil, err
	}
	stop := link.Stop
	link.Stop = func() string {
		defer release()
		return stop()
	}
	box, err := remote.Connect(ctx, link, spec.Hello(env))
	if err != nil {
		return nil, err
	}
	if err := sandbox.CheckContract(ctx, box, spec); err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

func (d *daemon) planSandbox(image string, spec sandbox.Spec) (*plan, error) {
	setup, err := json.Marshal(spec.Setup())
	p := d.newPlan(image, agentUser, spec.Limits, "nest", string(setup))
	p.host.ReadonlyRootfs, p.host.CapDrop, p.host.SecurityOpt = true, []string{"ALL"}, securityOptions
	p.config.NetworkDisabled = true // Spares the daemon the work of setting up no network.
	// The kernel gives the guest a /proc of its own only if nothing of the container's is covered.
	p.host.MaskedPaths, p.host.ReadonlyPaths = []string{}, []string{}
	if spec.Sockets != "" {
		p.host.Mounts = append(p.host.Mounts, volumeAt(wire.NestedSockets, spec.Sockets, !spec.ServesSockets))
	}
	return p, err
}

// checkVolumes runs once a container holds its volumes, after which none can be removed.
func (d *daemon) checkVolumes(ctx context.Context, p *plan) error {
	for _, volume := range p.host.Mounts {
		if !d.ownsVolume(ctx, volume.Source) {
			return fmt.Errorf("the volume %s was removed from Docker", volume.Source)
		}
	}
	return nil
}
