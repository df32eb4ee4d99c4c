// Package host measures the machine that a process runs on.
package host

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

// Load is how busy a machine is. In a container, all but Cores describe the container's host.
type Load struct {
	Cores                int     `json:"cores" doc:"The cores that the process may use"`
	CPUPercent           float64 `json:"cpu_percent" doc:"The busy share of all cores since the sample before"`
	MemoryBytes          uint64  `json:"memory_bytes"`
	MemoryAvailableBytes uint64  `json:"memory_available_bytes"`
	Disks                []Disk  `json:"disks"`
	SandboxRoom          int     `json:"sandbox_room" doc:"How many more sandboxes fit in the available memory, each at its limit"`
	Problem              string  `json:"problem,omitempty" doc:"What could not be measured"`
}

// A Disk is the file system that holds one of the process's folders.
type Disk struct {
	Folder     string `json:"folder" enum:"home,cache"`
	TotalBytes uint64 `json:"total_bytes"`
	FreeBytes  uint64 `json:"free_bytes"`
}

// A Meter is safe for concurrent use. It passes over a folder that is not set, or not made yet.
type Meter struct {
	Home, Cache string

	mu          sync.Mutex
	idle, total float64
	percent     float64
}

// Read measures the machine now.
func (m *Meter) Read(ctx context.Context) Load {
	load := Load{Cores: runtime.GOMAXPROCS(0), Disks: []Disk{}}
	var problems error
	load.CPUPercent, problems = m.busy(ctx)
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if problems = errors.Join(problems, err); err == nil {
		load.MemoryBytes, load.MemoryAvailableBytes = memory.Total, memory.Available
		load.SandboxRoom = int(memory.Available / uint64(sandbox.DefaultLimits.MemoryBytes))
	}
	for _, folder := range []struct{ name, path string }{{"home", m.Home}, {"cache", m.Cache}} {
		usage, err := disk.UsageWithContext(ctx, folder.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if problems = errors.Join(problems, err); err == nil {
			load.Disks = append(load.Disks, Disk{Folder: folder.name, TotalBytes: usage.Total, FreeBytes: usage.Free})
		}
	}
	if problems != nil {
		load.Problem = problems.Error()
	}
	return load
}

// busy keeps its own last sample, since cpu.Percent shares one between all of its callers.
func (m *Meter) busy(ctx context.Context) (float64, error) {
	all, err := cpu.TimesWithContext(ctx, false)
	if len(all) == 0 {
		return 0, err
	}
	t := all[0]
	idle := t.Idle + t.Iowait
	total := idle + t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
	m.mu.Lock()
	defer m.mu.Unlock()
	if total > m.total {
		m.percent = min(max(100*(1-(idle-m.idle)/(total-m.total)), 0), 100)
		m.idle, m.total = idle, total
	}
	return m.percent, nil
}
