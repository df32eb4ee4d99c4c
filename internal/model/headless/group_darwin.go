package headless

import "syscall"

// inGroup puts a child into a process group. With no death signal, only the group's warden kills
// it when this process dies.
func inGroup(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group}
}
