package docker

import (
	"maps"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

// inspectSandbox returns a [*sandbox.Breach] unless the daemon made a container that keeps the
// contract. A daemon's defaults, its plugins and the image can all change what was asked for.
func inspectSandbox(seen container.InspectResponse, asked *plan) error {
	var b sandbox.Breach
	if inspectAny(&b, seen, asked) {
		b.Require(seen.HostConfig.ReadonlyRootfs, "its root is writable")
		b.Require(slices.Contains(seen.HostConfig.CapDrop, "ALL"), "it keeps capabilities")
		b.Require(seen.Config.Labels[contractLabel] == contractVersion, "its image does not declare the contract")
		for _, setting := range seen.Config.Env {
			name, _, _ := strings.Cut(setting, "=")
			b.Require(name == "PATH", "it inherits $%s", name)
		}
		b.Require(len(seen.Mounts) == len(asked.host.Mounts), "it has %d mounts, not %d", len(seen.Mounts), len(asked.host.Mounts))
		for _, m := range seen.Mounts {
			b.Require(slices.ContainsFunc(asked.host.Mounts, func(volume mount.Mount) bool {
				return m.Type == mount.TypeVolume && m.Name == volume.Source && m.Destination == volume.Target && m.RW != volume.ReadOnly
			}), "it has a mount at %s (%s, writable: %t)", m.Destination, m.Type, m.RW)
		}
	}
	return b.Err()
}

// inspectForeign allows Docker's default capabilities and profiles, and the image's own volumes.
func inspectForeign(seen container.InspectResponse, asked *plan) error {
	var b sandbox.Breach
	if inspectAny(&b, seen, asked) {
		for _, m := range seen.Mounts {
			_, declared := seen.Config.Volumes[m.Destination]
			b.Require(m.Type == mount.TypeVolume && declared, "it has a mount at %s (%s)", m.Destination, m.Type)
		}
	}
	return b.Err()
}

func inspectAny(b *sandbox.Breach, seen container.InspectResponse, asked *plan) (readable bool) {
	config, host := seen.Config, seen.HostConfig
	if config == nil || host == nil || seen.NetworkSettings == nil {
		b.Require(false, "the daemon does not describe the container")
		return false
	}
	b.Require(seen.Image == asked.config.Image, "it has the image %s", seen.Image)
	b.Require(seen.Path == asked.config.Entrypoint[0] && slices.Equal(seen.Args, asked.config.Cmd), "its process 1 is not the guest")
	b.Require(config.User == asked.config.User && len(host.GroupAdd) == 0, "it runs as the user %q with the groups %q", config.User, host.GroupAdd)
	b.Require(host.Runtime == asked.host.Runtime, "it has the runtime %q", host.Runtime)

	networks := slices.Sorted(maps.Keys(seen.NetworkSettings.Networks))
	b.Require(host.NetworkMode == asked.host.NetworkMode && (len(networks) == 0 || slices.Equal(networks, []string{string(host.NetworkMode)})),
		"it has the network %q, and is connected to %q", host.NetworkMode, networks)
	b.Require(len(host.PortBindings) == 0 && !host.PublishAllPorts, "it publishes ports")

	b.Require(!host.Privileged, "it is privileged")
	b.Require(len(host.CapAdd) == 0, "it gains the capabilities %q", host.CapAdd)
	for _, option := range asked.host.SecurityOpt {
		name, _, _ := strings.Cut(option, "=")
		b.Require(slices.Contains(host.SecurityOpt, option), "it lacks its security option %s", name)
	}
	for _, option := range host.SecurityOpt {
		b.Require(slices.Contains(asked.host.SecurityOpt, option), "it has the security option %.40q", option)
	}
	for name, private := range map[string]bool{
		"PID": host.PidMode == "", "IPC": host.IpcMode.IsPrivate(), "UTS": host.UTSMode == "",
		"user": host.UsernsMode == "", "cgroup": host.CgroupnsMode.IsPrivate(),
	} {
		b.Require(private, "it shares its %s namespace", name)
	}
	b.Require(len(host.Binds)+len(host.VolumesFrom)+len(host.Tmpfs) == 0, "it has mounts that were not asked for")
	b.Require(len(host.Devices)+len(host.DeviceRequests)+len(host.DeviceCgroupRules) == 0, "it has devices")

	limits := asked.host.Resources
	b.Require(host.NanoCPUs == limits.NanoCPUs && host.Memory == limits.Memory &&
		(limits.PidsLimit == nil || host.PidsLimit != nil && *host.PidsLimit == *limits.PidsLimit), "it has other limits than were asked for")
	return true
}
