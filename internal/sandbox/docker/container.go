package docker

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/remote"
	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

const noNewPrivileges = "no-new-privileges"

// A plan is the request for a container whose process 1 is the guest.
type plan struct {
	config container.Config
	host   container.HostConfig
}

// newPlan asks for a container that goes when the connection to its standard input does.
func (d *daemon) newPlan(image, user string, limits sandbox.Limits, stage ...string) *plan {
	return &plan{
		config: container.Config{
			Image: image, User: user, Hostname: "sandbox", WorkingDir: "/", Entrypoint: []string{wire.NestedGuest}, Cmd: stage,
			OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
			Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		},
		host: container.HostConfig{
			AutoRemove: true, Init: new(false), Runtime: d.runtime, Resources: d.resources(limits),
			NetworkMode: "none", IpcMode: container.IPCModePrivate, CgroupnsMode: container.CgroupnsModePrivate,
			SecurityOpt: []string{noNewPrivileges},
			LogConfig:   container.LogConfig{Type: "none"}, // A log would keep every file that is read.
		},
	}
}

func (b *Backend) create(ctx context.Context, d *daemon, purpose string, p *plan) (string, error) {
	var err error
	if p.config.Labels, err = b.labels(); err != nil {
		return "", err
	}
	// A cancelled request would leave a container whose id nobody knows.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	created, err := d.ContainerCreate(creating, client.ContainerCreateOptions{Name: newName(purpose), Config: &p.config, HostConfig: &p.host})
	if err != nil {
		return "", fmt.Errorf("create a container: %w", err)
	}
	return created.ID, nil
}

// remove leaves what it cannot remove to a later sweep.
func (d *daemon) remove(id string) {
	ctx, cancel := detached()
	defer cancel()
	_, _ = d.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
}

// withIdleContainer lends a container that never runs, since files are only copied to and from one.
func (b *Backend) withIdleContainer(ctx context.Context, d *daemon, image string, use func(id string) error, mounts ...mount.Mount) error {
	id, err := b.create(ctx, d, "copy", &plan{
		config: container.Config{Image: image, Entrypoint: []string{wire.NestedGuest}},
		host:   container.HostConfig{NetworkMode: "none", Mounts: mounts},
	})
	if err != nil {
		return err
	}
	defer d.remove(id)
	return use(id)
}

// launch creates a container, and starts it if admit lets it. Stopping the link removes it.
func (b *Backend) launch(ctx context.Context, d *daemon, p *plan, admit func(container.InspectResponse) error) (link remote.Link, err error) {
	id, err := b.create(ctx, d, "sandbox", p)
	if err != nil {
		return link, err
	}
	defer func() {
		if err != nil {
			d.remove(id)
		}
	}()
	seen, err := d.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
	if err != nil {
		return link, fmt.Errorf("inspect the container: %w", err)
	}
	if err := admit(seen.Container); err != nil {
		return link, err
	}
	attached, err := d.ContainerAttach(ctx, id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return link, fmt.Errorf("attach to the container: %w", err)
	}
	if _, err := d.ContainerStart(ctx, id, client.ContainerStartOptions{}); err != nil {
		attached.Close()
		return link, fmt.Errorf("start the container: %w", err)
	}
	return d.link(id, attached.HijackedResponse), nil
}

func (d *daemon) link(id string, streams client.HijackedResponse) remote.Link {
	responses, stdout := io.Pipe()
	var said bytes.Buffer // No command can write to the guest's standard error.
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := stdcopy.StdCopy(stdout, &said, streams.Reader)
		stdout.CloseWithError(err)
	}()
	stop := func() string {
		ctx, cancel := detached()
		defer cancel()
		_ = streams.CloseWrite()
		responses.Close()
		select {
		case <-ended:
		case <-time.After(5 * time.Second):
		}
		streams.Close()
		<-ended
		// Its volumes are free only once it is gone, whether we or the daemon remove it.
		gone := d.ContainerWait(ctx, id, client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
		d.remove(id)
		select {
		case <-gone.Result:
		case <-gone.Error: //nolint:errcheck // It was gone already, or a later sweep takes it.
		}
		return fmt.Sprintf("%.2000s", strings.TrimSpace(said.String()))
	}
	return remote.Link{Requests: streams.Conn, Responses: responses, Stop: stop}
}
