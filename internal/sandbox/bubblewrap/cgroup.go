package bubblewrap

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

// probeDelegation returns why sandboxes get no cgroup on this machine, or nil if they do.
func probeDelegation() error {
	if err := checkControllers(os.DirFS("/"), os.Geteuid()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// Only a real attempt tells. The trial process ends with its input.
	trial := exec.Command("/bin/sh", "-c", "read line")
	trial.Env = []string{}
	input, err := trial.StdinPipe()
	if err != nil {
		return err
	}
	if err := trial.Start(); err != nil {
		return err
	}
	err = enterScope(ctx, trial.Process.Pid, sandbox.DefaultLimits)
	input.Close()
	_ = trial.Wait()
	return err
}

// checkControllers looks at what the service manager of a user has to give.
func checkControllers(root fs.FS, uid int) error {
	if _, err := fs.Stat(root, "run/systemd/system"); err != nil {
		return errors.New("systemd is not running")
	}
	manager := "sys/fs/cgroup"
	if uid != 0 {
		manager += fmt.Sprintf("/user.slice/user-%d.slice/user@%[1]d.service", uid)
	}
	controllers, err := fs.ReadFile(root, manager+"/cgroup.controllers")
	if err != nil {
		return errors.New("systemd manages no version 2 cgroup for this user")
	}
	for _, needed := range []string{"cpu", "memory"} {
		if !slices.Contains(strings.Fields(string(controllers)), needed) {
			return fmt.Errorf("systemd does not delegate the %s controller to this user", needed)
		}
	}
	return nil
}

func busAddress() string {
	if uid := os.Geteuid(); uid != 0 {
		return fmt.Sprintf("unix:path=/run/user/%d/bus", uid)
	}
	return "unix:path=/run/dbus/system_bus_socket"
}

type unitProperty struct {
	Name  string
	Value dbus.Variant
}

func scopeProperties(pid int, limits sandbox.Limits) []unitProperty {
	return []unitProperty{
		{"Description", dbus.MakeVariant("Inquest sandbox")},
		{"PIDs", dbus.MakeVariant([]uint32{uint32(pid)})},
		{"CollectMode", dbus.MakeVariant("inactive-or-failed")},
		{"CPUQuotaPerSecUSec", dbus.MakeVariant(uint64(limits.CPU * 1e6))},
		{"MemoryMax", dbus.MakeVariant(uint64(limits.HardMemoryBytes()))},
	}
}

// enterScope has systemd move the guest into a cgroup of its own, which goes when it exits.
func enterScope(ctx context.Context, pid int, limits sandbox.Limits) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	bus, err := dbus.Connect(busAddress(), dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("reach systemd over D-Bus: %w", err)
	}
	defer bus.Close()
	systemd := bus.Object("org.freedesktop.systemd1", "/org/freedesktop/systemd1")
	scope := "inquest-" + rand.Text() + ".scope"
	start := func(properties []unitProperty) error {
		var noOtherUnits []struct {
			Name       string
			Properties []unitProperty
		}
		return systemd.CallWithContext(ctx, "org.freedesktop.systemd1.Manager.StartTransientUnit", 0, scope, "fail", properties, noOtherUnits).Err
	}
	// By default systemd ends a whole scope when the kernel kills one process in it. Before
	// version 253 it does not know the setting that prevents this.
	properties := scopeProperties(pid, limits)
	if start(append(properties, unitProperty{"OOMPolicy", dbus.MakeVariant("continue")})) != nil {
		if err := start(properties); err != nil {
			return fmt.Errorf("ask systemd for a cgroup: %w", err)
		}
	}
	for !isThrottled(os.DirFS("/"), pid, scope) {
		select {
		case <-ctx.Done():
			return fmt.Errorf("systemd did not limit the sandbox's CPU; look for %s in its journal: %w", scope, ctx.Err())
		case <-time.After(2 * time.Millisecond):
		}
	}
	return nil
}

// isThrottled asks the kernel, rather than systemd, whether a process is in the scope and
// under a CPU quota.
func isThrottled(root fs.FS, pid int, scope string) bool {
	memberships, _ := fs.ReadFile(root, fmt.Sprintf("proc/%d/cgroup", pid))
	for line := range strings.Lines(string(memberships)) {
		if group, ok := strings.CutPrefix(strings.TrimSpace(line), "0::"); ok && path.Base(group) == scope {
			quota, err := fs.ReadFile(root, path.Join("sys/fs/cgroup", group, "cpu.max"))
			return err == nil && !strings.HasPrefix(string(quota), "max")
		}
	}
	return false
}
