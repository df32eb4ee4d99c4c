package docker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/system"
	"github.com/moby/moby/client"
	"github.com/moby/moby/client/pkg/versions"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

const (
	// oldestAPI brought private cgroup namespaces.
	oldestAPI = "1.41"
	// guestTasks is room for the guest's threads, and for a flood that the watchdog is yet to see.
	guestTasks = 128

	useAnother = "Set up rootless Docker (dockerd-rootless-setuptool.sh install), or start Docker Desktop, Colima, OrbStack or Rancher Desktop, " +
		"and name it in $DOCKER_HOST or with `docker context use`. On Linux, --sandbox bubblewrap needs no daemon."
)

// A daemon is one that may run sandboxes.
type daemon struct {
	*client.Client
	info system.Info
	// kind says why it is accepted.
	kind    string
	runtime string
}

// A refusal says why no sandbox can start, and what to do.
type refusal struct{ reason, remedy string }

func (r *refusal) Error() string { return r.reason + ".\n" + r.remedy }

func refuse(remedy, format string, args ...any) error {
	return &refusal{reason: fmt.Sprintf(format, args...), remedy: remedy}
}

func (b *Backend) connect(ctx context.Context) (*daemon, error) {
	api, err := b.client()
	if err != nil {
		return nil, refuse(useAnother, "the Docker daemon's address cannot be used (%v)", err)
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := api.Info(asking, client.InfoOptions{})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), refuse(useAnother, "no Docker daemon answers at %s (%v)", api.DaemonHost(), err))
	}
	info := answer.Info
	d := &daemon{Client: api, info: info, kind: kindOf(info), runtime: cmp.Or(b.config.Runtime, info.DefaultRuntime)}
	_, hasRuntime := info.Runtimes[d.runtime]
	switch {
	case info.OSType != "linux":
		return nil, refuse("Switch it to Linux containers.", "the Docker daemon runs %q containers", info.OSType)
	case d.kind == "":
		return nil, refuse(useAnother, "the Docker daemon at %s runs as root, and not in a desktop VM", api.DaemonHost())
	case versions.LessThan(api.ClientVersion(), oldestAPI):
		return nil, refuse("Upgrade to Docker 20.10 or later.", "the Docker daemon speaks API %s", api.ClientVersion())
	case !hasOption(info, "seccomp"):
		return nil, refuse("Use a build and a kernel that support it.", "the Docker daemon has no seccomp")
	case !hasRuntime:
		return nil, refuse("Add it to \"runtimes\" in daemon.json, or change $"+RuntimeVariable+".",
			"the Docker daemon has no runtime %q, only %s", d.runtime, strings.Join(slices.Sorted(maps.Keys(info.Runtimes)), ", "))
	}
	b.accepted.Store(d)
	return d, nil
}

// kindOf names a daemon whose root is not this machine's root, and returns "" for any other.
func kindOf(info system.Info) string {
	here, _ := os.Hostname()
	switch {
	case hasOption(info, "rootless"):
		return "rootless"
	case strings.HasPrefix(info.OperatingSystem, "Docker Desktop"):
		return "Docker Desktop"
	case info.OperatingSystem == "OrbStack":
		return "OrbStack"
	case info.Name == here: // The rest go by their host name, which is no VM's if it is ours.
		return ""
	case info.Name == "colima", strings.HasPrefix(info.Name, "colima-"):
		return "Colima"
	case info.Name == "lima-rancher-desktop":
		return "Rancher Desktop"
	}
	return ""
}

func hasOption(info system.Info, name string) bool {
	return slices.ContainsFunc(info.SecurityOptions, func(option string) bool {
		return slices.Contains(strings.Split(option, ","), "name="+name)
	})
}

// unfiltered reports whether containers get no seccomp filter unless they ask for one.
func (d *daemon) unfiltered() bool {
	return slices.Contains(d.info.SecurityOptions, "name=seccomp,profile=unconfined")
}

// has reports whether a cgroup backs a limit. Without any, a daemon accepts limits and drops them.
func (d *daemon) has(controller bool) bool { return controller && d.info.CgroupDriver != "none" }

func (d *daemon) resources(limits sandbox.Limits) container.Resources {
	var r container.Resources
	if d.has(d.info.CPUCfsQuota) {
		r.NanoCPUs = int64(min(limits.CPU, float64(d.info.NCPU)) * 1e9) // It refuses more than it has.
	}
	if d.has(d.info.MemoryLimit) {
		r.Memory = limits.HardMemoryBytes()
	}
	if d.has(d.info.PidsLimit) {
		r.PidsLimit = new(int64(limits.Processes + guestTasks))
	}
	return r
}

func (d *daemon) report(imageDigest string) sandbox.Report {
	report := sandbox.Report{
		Backend: "docker", Runtime: d.runtime, ImageDigest: imageDigest,
		CPU:       sandbox.Enforcement{How: "no cgroup from the Docker daemon"},
		Memory:    sandbox.Enforcement{Enforced: true, How: "watchdog"},
		Processes: sandbox.Enforcement{Enforced: true, How: "watchdog and rlimit"},
		Workspace: sandbox.Enforcement{Enforced: true, How: "tmpfs size"},
	}
	if d.has(d.info.CPUCfsQuota) {
		report.CPU = sandbox.Enforcement{Enforced: true, How: "cgroup"}
	}
	if d.has(d.info.MemoryLimit) {
		report.Memory.How = "watchdog and cgroup"
	}
	if d.has(d.info.PidsLimit) {
		report.Processes.How = "watchdog, rlimit and cgroup"
	}
	return report
}
